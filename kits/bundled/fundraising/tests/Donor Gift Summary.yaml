transform: Donor Gift Summary
cases:
  Gifts up to today roll up by donor, year and household:
    now: 2025-06-30
    given:
      Household: |
        Id,Name
        H1,Harbour Lane
      Donor: |
        Id,HouseholdId
        D1,H1
        D2,H1
        D3,
      GiftTransaction: |
        Id,DonorId,Amount,Status,TransactionDate
        G1,D1,300.00,Paid,2024-02-01
        G2,D1,50.00,Paid,2025-01-15
        G3,D1,900.00,Paid,2025-07-01
        G4,D2,25.00,Paid,2025-06-30
        G5,D3,70.00,Refunded,2025-03-01
    expect:
      DonorGiftSummary: |
        DonorId,GiftCount,TotalGiftsAmount,HighestGiftAmount,LastGiftAmount,BestGiftYear,ReportYearAmount,PriorYearAmount,HouseholdGiftsAmount
        D1,2,350.00,300.00,50.00,2024,50.00,300.00,375.00
        D2,1,25.00,25.00,25.00,2025,25.00,0.00,375.00
        D3,0,0.00,,,,0.00,0.00,
      DonorGiftYear: |
        DonorId,Year,Amount
        D1,2024,300.00
        D1,2025,50.00
        D2,2025,25.00
