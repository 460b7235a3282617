label: Data Quality
version: 1.0.0
description: >
  Invoices are keyed in by hand, and some more than once. This kit tests every entry against a list of rules,
  with one row for each violation, and keeps the latest entry of each invoice.
objects:
  InvoiceEntry:
    label: Invoice Entry
    description: Invoices as they were keyed in, with repeats, blanks and slips.
    category: Engagement
    key: [EntryId]
    event_time: EnteredAt
    fields:
      EntryId: integer
      InvoiceNumber: text
      Customer: text
      Email: text
      Amount: decimal(18,2)
      CreditLimit: decimal(18,2)
      IssueDate: date
      DueDate: date
      EnteredAt: datetime
    sample: data/invoice-entries.csv
  InvoiceViolation:
    label: Invoice Violation
    description: One row for each rule that an entry breaks.
    category: Other
    key: [EntryId, Rule]
    fields:
      EntryId: integer
      Rule: text
      InvoiceNumber: text
      Amount: decimal(18,2)
    relationships:
      Entry: {field: EntryId, object: InvoiceEntry}
  Invoice:
    description: The latest entry of each invoice, and how many entries it had.
    category: Other
    key: [InvoiceNumber]
    fields:
      InvoiceNumber: text
      Customer: text
      Email: text
      Amount: decimal(18,2)
      IssueDate: date
      DueDate: date
      EntryId: integer
      Entries: integer
