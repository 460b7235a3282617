label: Customer load
description: Adds new customers, and updates those already there.
object: Customers
mode: upsert
bad_record_threshold: 3
then: [Count Customers By Region]
