transform: Partner Liability
cases:
  Points earned less points spent, up to the run date, in one program:
    set: {RunDate: 2025-03-31}
    given:
      LoyaltyProgram: |
        Id,Name
        P1,Harbour Rewards
        P2,Another Program
      JournalType: |
        Id,Name
        T1,Accrual
        T2,Redemption
      LoyaltyProgramPartner: |
        Id,LoyaltyProgramId,CostPerPoint,Liability
        Air,P1,0.0125,1.00
        Idle,P1,0.0100,2.00
        Other,P2,0.0100,3.00
      TransactionJournal: |
        Id,JournalTypeId,LoyaltyProgramId,PartnerId,ActivityDate,Status
        J1,T1,P1,Air,2025-03-01,Processed
        J2,T2,P1,Air,2025-03-31,Processed
        J3,T1,P1,Air,2025-04-01,Processed
        J4,T1,P1,Air,2025-03-02,Cancelled
      LoyaltyLedger: |
        Id,TransactionJournalId,EventType,Points
        L1,J1,Credit,1000
        L2,J2,Debit,200
        L3,J3,Credit,5000
        L4,J4,Credit,7000
    expect:
      LoyaltyProgramPartner: |
        Id,Liability
        Air,10.00
        Idle,0.00
        Other,3.00
