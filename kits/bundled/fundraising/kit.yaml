label: Fundraising
version: 1.0.0
description: >
  A charity keeps one summary for each donor. This kit rolls paid gifts up into it (lifetime, first, last, highest,
  by year and by household), and counts big gifts into a field of the charity's own.
objects:
  Household:
    description: Donors who give together.
    category: Profile
    key: [Id]
    fields:
      Id: text
      Name: text
    sample: data/households.csv
  Donor:
    description: Invented donors. Some have never given, and many are in no household.
    category: Profile
    key: [Id]
    fields:
      Id: text
      Name: text
      Email: text
      HouseholdId: text
    relationships:
      Household: {field: HouseholdId, object: Household}
    sample: data/donors.csv
  GiftTransaction:
    label: Gift Transaction
    description: Gifts, paid or not, with statuses as they were typed. An anonymous gift has no donor.
    category: Engagement
    key: [Id]
    event_time: TransactionDate
    fields:
      Id: text
      DonorId: text
      Amount: decimal(18,2)
      Status: text
      TransactionDate: date
      Campaign: text
    relationships:
      Donor: {field: DonorId, object: Donor}
    sample: data/gifts.csv
  DonorGiftSummary:
    label: Donor Gift Summary
    description: One row for each donor. Steward is kept by hand, and no transform touches it.
    category: Profile
    key: [DonorId]
    fields:
      DonorId: text
      Steward: text
      BigGiftCount: integer
      GiftCount: integer
      TotalGiftsAmount: decimal(18,2)
      HighestGiftAmount: decimal(18,2)
      LowestGiftAmount: decimal(18,2)
      FirstGiftDate: date
      FirstGiftAmount: decimal(18,2)
      FirstGiftCampaign: text
      LastGiftDate: date
      LastGiftAmount: decimal(18,2)
      BestGiftYear: integer
      BestGiftYearAmount: decimal(18,2)
      ReportYear: integer
      ReportYearAmount: decimal(18,2)
      PriorYearAmount: decimal(18,2)
      HouseholdName: text
      HouseholdGiftCount: integer
      HouseholdGiftsAmount: decimal(18,2)
    relationships:
      Donor: {field: DonorId, object: Donor}
    sample: data/summaries.csv
  DonorGiftYear:
    label: Donor Gift Year
    description: One row for each year in which a donor gave.
    category: Other
    key: [DonorId, Year]
    fields:
      DonorId: text
      Year: integer
      GiftCount: integer
      Amount: decimal(18,2)
    relationships:
      Donor: {field: DonorId, object: Donor}
