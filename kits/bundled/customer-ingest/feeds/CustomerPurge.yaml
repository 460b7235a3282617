label: Customer purge
description: Deletes the customers whose ids are listed.
object: Customers
mode: delete
then: [Count Customers By Region]
