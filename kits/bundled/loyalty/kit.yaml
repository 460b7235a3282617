label: Loyalty
version: 1.0.0
description: >
  Partners of a loyalty program owe it for the points that members earn with them, less those that members spend there.
  This kit works that sum out from the journals and the ledger, and writes it to each partner.
objects:
  LoyaltyProgram:
    label: Loyalty Program
    description: The programs that members belong to.
    category: Other
    key: [Id]
    fields:
      Id: text
      Name: text
    sample: data/programs.csv
  JournalType:
    label: Journal Type
    description: What a journal records, such as an accrual or a redemption.
    category: Other
    key: [Id]
    fields:
      Id: text
      Name: text
    sample: data/journal-types.csv
  LoyaltyProgramPartner:
    label: Loyalty Program Partner
    description: Businesses where members earn and spend points. Liability is what each owes its program.
    category: Profile
    key: [Id]
    fields:
      Id: text
      Name: text
      LoyaltyProgramId: text
      CostPerPoint: decimal(9,4)
      Liability: decimal(18,2)
    relationships:
      LoyaltyProgram: {field: LoyaltyProgramId, object: LoyaltyProgram}
    sample: data/partners.csv
  TransactionJournal:
    label: Transaction Journal
    description: One row for each thing that a member did. Some have no partner, no type or no points.
    category: Engagement
    key: [Id]
    event_time: ActivityDate
    fields:
      Id: text
      MemberId: text
      JournalTypeId: text
      LoyaltyProgramId: text
      PartnerId: text
      ActivityDate: date
      Status: text
    relationships:
      JournalType: {field: JournalTypeId, object: JournalType}
      LoyaltyProgram: {field: LoyaltyProgramId, object: LoyaltyProgram}
      Partner: {field: PartnerId, object: LoyaltyProgramPartner}
    sample: data/journals.csv
  LoyaltyLedger:
    label: Loyalty Ledger
    description: The points that each journal credited to a member or debited.
    category: Other
    key: [Id]
    fields:
      Id: text
      TransactionJournalId: text
      EventType: text
      Points: integer
    relationships:
      TransactionJournal: {field: TransactionJournalId, object: TransactionJournal}
    sample: data/ledger.csv
