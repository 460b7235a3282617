transform: Find Invoice Violations
cases:
  Each rule that fires gives a row, and exactly 1000 needs no approval:
    given:
      InvoiceEntry: |
        EntryId,InvoiceNumber,Email,Amount,CreditLimit,IssueDate,DueDate
        1,INV-1,a@example.com,1000.00,1000.00,2025-03-01,2025-03-01
        2,INV-2,a@example.com,1000.01,500.00,2025-03-01,2025-03-31
        3,,a at example.com,,500.00,2025-03-02,2025-03-01
    expect:
      InvoiceViolation: |
        EntryId,Rule
        2,needs-approval
        2,over-credit-limit
        3,due-before-issue
        3,no-amount
        3,no-number
        3,bad-email
