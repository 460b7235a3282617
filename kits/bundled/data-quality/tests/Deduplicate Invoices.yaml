transform: Deduplicate Invoices
cases:
  The latest entry wins, however the number was spelt:
    given:
      InvoiceEntry: |
        EntryId,InvoiceNumber,Amount,EnteredAt
        1,inv 042,100.00,2025-03-02 09:00:00
        2,INV-042,110.00,2025-03-01 09:00:00
        3,43,20.00,2025-03-01 09:00:00
        4,none,5.00,2025-03-01 09:00:00
    expect:
      Invoice: |
        InvoiceNumber,Amount,EntryId,Entries
        INV-042,100.00,1,2
        INV-43,20.00,3,1
