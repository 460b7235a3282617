label: Count Customers By Region
description: Keeps the regions' totals in step with each load and purge.
process_type: Customer Data
nodes:
  - name: Customers
    source:
      object: Customers
  - name: Placed
    formula:
      from: Customers
      steps:
        - set:
            Region: coalesce(Region, 'Unknown')
  - name: Totals
    aggregate:
      from: Placed
      by: [Region]
      fields:
        Customers: count("Customer Id")
        Balance: sum(Balance)
  - name: Save
    output:
      from: Totals
      object: CustomersByRegion
      missing: delete
