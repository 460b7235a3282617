label: Resort Guests
version: 1.0.0
description: >
  A resort keeps each guest's mobile and home numbers as they were typed at the desk.
  This kit cleans them into one object for each kind of phone, keyed by guest and number.
objects:
  Guests:
    description: Invented guests, with phone numbers as untidy as real ones.
    category: Profile
    key: [Guest Id]
    fields:
      Guest Id: integer
      First Name: text
      Surname: text
      Email: text
      Mobile: text
      Home Phone: text
      Birth Date: date
    sample: data/guests.csv
  GuestMobilePhoneNumbers:
    label: Guest Mobile Phone Numbers
    description: One row for each guest who has a mobile number, in digits only.
    category: Other
    key: [Guest Phone Number Id]
    fields:
      Guest Phone Number Id: text
      Guest Id: integer
      Phone Number: text
      Phone Type: text
  GuestHomePhoneNumbers:
    label: Guest Home Phone Numbers
    description: One row for each guest who has a home number, in digits only.
    category: Other
    key: [Guest Phone Number Id]
    fields:
      Guest Phone Number Id: text
      Guest Id: integer
      Phone Number: text
      Phone Type: text
