label: Donor Gift Summary
description: Rolls paid gifts up to each donor, over a lifetime, by year and by household.
process_type: Fundraising
variables:
  AsOf:
    label: As Of
    description: The last day whose gifts count. The report year is that of the latest paid gift up to it.
    type: date
    default_formula: current_date()
nodes:
  - name: Gifts
    source:
      object: GiftTransaction
  - name: Paid
    filter:
      from: Gifts
      where: lower(trim(Status)) = 'paid' and TransactionDate <= $AsOf and Amount is not null and DonorId is not null
  - name: Lifetime
    aggregate:
      from: Paid
      by: [DonorId]
      order_by: [TransactionDate, Id]
      fields:
        GiftCount: count(*)
        TotalGiftsAmount: sum(Amount)
        HighestGiftAmount: max(Amount)
        LowestGiftAmount: min(Amount)
        FirstGiftDate: min(TransactionDate)
        FirstGiftAmount: first(Amount)
        FirstGiftCampaign: first(Campaign)
        LastGiftDate: max(TransactionDate)
        LastGiftAmount: last(Amount)

  - name: Dated
    formula:
      from: Paid
      steps:
        - set:
            Year: year(TransactionDate)
  - name: By Year
    aggregate:
      from: Dated
      by: [DonorId, Year]
      fields:
        GiftCount: count(*)
        Amount: sum(Amount)
  - name: Save Years
    output:
      from: By Year
      object: DonorGiftYear
      mode: upsert
      missing: delete
  - name: Latest Year
    aggregate:
      from: By Year
      fields:
        ReportYear: max(Year)
  - name: Beside Latest
    join:
      type: cross
      left: By Year
      right: Latest Year
  - name: Years
    description: Of two equally good years, the later is the best.
    aggregate:
      from: Beside Latest
      by: [DonorId]
      order_by: [Amount desc, Year desc]
      fields:
        BestGiftYear: first(Year)
        BestGiftYearAmount: max(Amount)
        ReportYearAmount: sum(Amount) filter (where Year = ReportYear)
        PriorYearAmount: sum(Amount) filter (where Year = ReportYear - 1)

  - name: Donors
    source:
      object: Donor
      fields: [Id as DonorId, HouseholdId, Household.Name as HouseholdName]
  - name: With Lifetime
    description: A donor who has never given gets a summary too.
    join:
      type: left
      left: Donors
      right: Lifetime
      keys: [DonorId]
  - name: Households
    aggregate:
      from: With Lifetime
      by: [HouseholdId]
      fields:
        HouseholdGiftCount: coalesce(sum(GiftCount), 0)
        HouseholdGiftsAmount: coalesce(sum(TotalGiftsAmount), 0)
  - name: With Household
    description: A null key matches nothing, so a donor in no household has no household totals.
    join:
      type: left
      left: With Lifetime
      right: Households
      keys: [HouseholdId]
  - name: With Years
    join:
      type: left
      left: With Household
      right: Years
      keys: [DonorId]
  - name: With Report Year
    join:
      type: cross
      left: With Years
      right: Latest Year
  - name: Or Zero
    formula:
      from: With Report Year
      steps:
        - set:
            GiftCount: coalesce(GiftCount, 0)
            TotalGiftsAmount: coalesce(TotalGiftsAmount, 0)
            ReportYearAmount: coalesce(ReportYearAmount, 0)
            PriorYearAmount: coalesce(PriorYearAmount, 0)
        - drop: [HouseholdId]
  - name: Save Summaries
    description: Steward and BigGiftCount are not written, so they keep their values.
    output:
      from: Or Zero
      object: DonorGiftSummary
      mode: upsert
      missing: delete # the summary of a donor who has been deleted
