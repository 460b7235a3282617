label: Customer Ingestion
version: 1.0.0
description: >
  Customer files arrive with an XML manifest. One feed loads them and another purges.
  Try the deliveries under files/deliveries with tarn ingest: good, then wrong-count, then purge.
objects:
  Customers:
    description: Invented customers, as the latest deliveries have them.
    category: Profile
    key: [Customer Id]
    fields:
      Customer Id: text
      Name: text
      Email: text
      Region: text
      Joined: date
      Balance: decimal(18,2)
  CustomersByRegion:
    label: Customers By Region
    description: The number of customers in each region, and their balance.
    category: Other
    key: [Region]
    fields:
      Region: text
      Customers: integer
      Balance: decimal(28,2)
