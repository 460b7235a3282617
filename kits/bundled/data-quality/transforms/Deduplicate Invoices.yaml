label: Deduplicate Invoices
description: Keeps the latest entry of each invoice, however its number was spelt.
process_type: Data Quality
nodes:
  - name: Entries
    source:
      object: InvoiceEntry
  - name: Numbered
    description: An entry with no number belongs to no invoice.
    filter:
      from: Entries
      where: regexp_like(InvoiceNumber, '[0-9]')
  - name: Tidy
    formula:
      from: Numbered
      steps:
        - set:
            InvoiceNumber: concat('INV-', regexp_replace(InvoiceNumber, '[^0-9]', ''))
        - set:
            Customer: trim(Customer)
            Email: lower(trim(Email))
  - name: Counted
    window:
      from: Tidy
      partition_by: [InvoiceNumber]
      fields:
        Entries: count(*)
  - name: Latest
    deduplicate:
      from: Counted
      by: [InvoiceNumber]
      order_by: [EnteredAt desc, EntryId desc]
  - name: Save
    output:
      from: Latest
      object: Invoice
      fields: [InvoiceNumber, Customer, Email, Amount, IssueDate, DueDate, EntryId, Entries]
      mode: upsert
      missing: delete
