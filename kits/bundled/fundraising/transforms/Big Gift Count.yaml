label: Big Gift Count
description: Counts each donor's paid gifts of 1,000 or more into the donor's summary.
process_type: Fundraising
variables:
  Minimum:
    label: Minimum Amount
    description: The least that counts as a big gift.
    type: decimal(18,2)
    default: 1000
nodes:
  - name: Gifts
    source:
      object: GiftTransaction
      fields: [Id, DonorId, Amount, Status]
  - name: Big And Paid
    filter:
      from: Gifts
      where: Amount >= $Minimum and lower(trim(Status)) = 'paid'
  - name: By Donor
    aggregate:
      from: Big And Paid
      by: [DonorId]
      fields:
        BigGiftCount: count(*)
  - name: Summaries
    source:
      object: DonorGiftSummary
      fields: [DonorId]
  - name: With Count
    description: Every summary stays, so that a donor who no longer qualifies goes back to 0.
    join:
      type: left
      left: Summaries
      right: By Donor
      keys: [DonorId]
  - name: Or Zero
    formula:
      from: With Count
      steps:
        - set:
            BigGiftCount: coalesce(BigGiftCount, 0)
  - name: Save
    description: Only the count is written; the summary's other fields keep their values.
    output:
      from: Or Zero
      object: DonorGiftSummary
      mode: update
