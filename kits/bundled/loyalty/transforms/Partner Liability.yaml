label: Partner Liability
description: Values the points earned at each partner of a program, less those spent there, up to a date.
process_type: Loyalty
variables:
  RunDate:
    label: Run Date
    description: The last day whose journals count.
    type: date
    default_formula: current_date()
  LoyaltyProgramName:
    label: Loyalty Program Name
    description: The program whose partners are valued. Those of other programs are left alone.
    type: text
    default: Harbour Rewards
nodes:
  - name: Journals
    source:
      object: TransactionJournal
      fields: [Id as JournalId, LoyaltyProgramId, PartnerId, ActivityDate, Status, JournalType.Name as JournalTypeName]
  - name: Programs
    source:
      object: LoyaltyProgram
      fields: [Id as LoyaltyProgramId, Name as ProgramName]
  - name: With Program
    join:
      type: inner
      left: Journals
      right: Programs
      keys: [LoyaltyProgramId]
  - name: Due
    description: The program's processed journals, up to the run date.
    filter:
      from: With Program
      where: ProgramName = $LoyaltyProgramName and ActivityDate <= $RunDate and lower(trim(Status)) = 'processed'
  - name: Ledger
    source:
      object: LoyaltyLedger
      fields: [TransactionJournalId, EventType, Points]
  - name: With Points
    join:
      type: inner
      left: Ledger
      right: Due
      keys: {TransactionJournalId: JournalId}
      right_fields: [PartnerId, JournalTypeName]
  - name: Signed
    description: A debit on an accrual, or a credit on a redemption, reverses it.
    formula:
      from: With Points
      steps:
        - set:
            Change: case lower(trim(EventType)) when 'credit' then Points when 'debit' then -Points end
  - name: By Partner
    description: Adjustments and expiries are the program's own affair.
    aggregate:
      from: Signed
      by: [PartnerId]
      fields:
        Earned: sum(Change) filter (where JournalTypeName = 'Accrual')
        Spent: sum(-Change) filter (where JournalTypeName = 'Redemption')

  - name: Partners
    source:
      object: LoyaltyProgramPartner
      fields: [Id, Name, CostPerPoint, LoyaltyProgram.Name as ProgramName]
  - name: In Program
    filter:
      from: Partners
      where: ProgramName = $LoyaltyProgramName
  - name: With Totals
    description: A partner with no journals stays, so that its liability becomes 0.
    join:
      type: left
      left: In Program
      right: By Partner
      keys: {Id: PartnerId}
      right_fields: [Earned, Spent]
  - name: Valued
    formula:
      from: With Totals
      steps:
        - set:
            NetPoints: coalesce(Earned, 0) - coalesce(Spent, 0)
        - set:
            Liability: round(NetPoints * CostPerPoint, 2)
  - name: Save
    output:
      from: Valued
      object: LoyaltyProgramPartner
      mode: update
      fields: [Id, Liability]
