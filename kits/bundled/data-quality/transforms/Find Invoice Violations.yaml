label: Find Invoice Violations
description: Tests every invoice entry against six rules, and keeps a row for each one that fires.
process_type: Data Quality
nodes:
  - name: Entries
    source:
      object: InvoiceEntry
  - name: Violations
    description: Each rule has symbols of its own, so X and Y can stand for other fields in the next.
    rules:
      from: Entries
      id_field: Rule
      rules:
        - id: needs-approval
          expression: X > 1000
          symbols:
            X: {field: Amount, type: REAL}
        - id: over-credit-limit
          expression: X > Y
          symbols:
            X: {field: Amount, type: REAL}
            Y: {field: CreditLimit, type: REAL}
        - id: due-before-issue
          expression: X > Y
          symbols:
            X: {field: IssueDate, type: DATE}
            Y: {field: DueDate, type: DATE}
        - id: no-amount
          expression: isnull(X) or X <= LEAST
          symbols:
            X: {field: Amount, type: REAL}
            LEAST: {constant: 0, type: REAL}
        - id: no-number
          expression: isblank(trim(InvoiceNumber))
        - id: bad-email
          expression: not regexp_like(trim(Email), '^[^@ ]+@[^@ ]+[.][^@ ]+$')
  - name: Save
    output:
      from: Violations
      object: InvoiceViolation
      fields: [EntryId, Rule, InvoiceNumber, Amount]
      mode: upsert
      missing: delete # a mended entry loses its violations
