transform: Format Guest Phone Numbers
cases:
  Only digits are kept, and an entry with none is no number:
    given:
      Guests: |
        Guest Id,Mobile,Home Phone
        1,(555) 010-2030,n/a
        2,,020 7946 0018
    expect:
      GuestMobilePhoneNumbers: |
        Guest Phone Number Id,Phone Number,Phone Type
        1-5550102030,5550102030,Mobile
      GuestHomePhoneNumbers: |
        Guest Phone Number Id,Phone Number,Phone Type
        2-02079460018,02079460018,Home
  A changed number replaces the old one:
    given:
      Guests: |
        Guest Id,Mobile
        1,555 010 9999
      GuestMobilePhoneNumbers: |
        Guest Phone Number Id,Guest Id,Phone Number,Phone Type
        1-5550102030,1,5550102030,Mobile
    expect:
      GuestMobilePhoneNumbers: |
        Guest Id,Phone Number
        1,5550109999
