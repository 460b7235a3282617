transform: Count Customers By Region
cases:
  Customers with no region are counted, and an emptied region goes:
    given:
      Customers: |
        Customer Id,Region,Balance
        C1,North,10.50
        C2,North,4.25
        C3,,7.00
      CustomersByRegion: |
        Region,Customers,Balance
        South,1,99.00
    expect:
      CustomersByRegion: |
        Region,Customers,Balance
        North,2,14.75
        Unknown,1,7.00
