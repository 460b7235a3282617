transform: Big Gift Count
cases:
  Paid gifts of 1,000 or more count, and a donor with none goes back to 0:
    given:
      GiftTransaction: |
        Id,DonorId,Amount,Status
        G1,D1,1000.00,Paid
        G2,D1,2500.00,paid
        G3,D1,999.99,Paid
        G4,D2,5000.00,Pledged
      DonorGiftSummary: |
        DonorId,Steward,BigGiftCount
        D1,North desk,0
        D2,South desk,3
    expect:
      DonorGiftSummary: |
        DonorId,Steward,BigGiftCount
        D1,North desk,2
        D2,South desk,0
  The minimum can be lowered:
    set: {Minimum: 500}
    given:
      GiftTransaction: |
        Id,DonorId,Amount,Status
        G1,D1,500.00,Paid
      DonorGiftSummary: |
        DonorId
        D1
    expect:
      DonorGiftSummary: |
        DonorId,BigGiftCount
        D1,1
