label: Format Guest Phone Numbers
description: Cleans each guest's mobile and home numbers, and keeps one row for each.
process_type: Guest Data
nodes:
  - name: Guests
    source:
      object: Guests

  - name: Has Mobile
    description: An entry with no digits, such as n/a, is no number.
    filter:
      from: Guests
      where: regexp_like(Mobile, '[0-9]')
  - name: Format Mobile
    formula:
      from: Has Mobile
      steps:
        - set:
            Clean Phone Number: regexp_replace(Mobile, '[^0-9]', '')
        - set:
            Guest Phone Number Id: concat("Guest Id", '-', "Clean Phone Number")
        - set:
            Phone Type: "'Mobile'"
        - drop: [First Name, Surname, Email, Mobile, Home Phone, Birth Date]
  - name: Save Mobile
    output:
      from: Format Mobile
      object: GuestMobilePhoneNumbers
      fields:
        Guest Phone Number Id: Guest Phone Number Id
        Guest Id: Guest Id
        Phone Number: Clean Phone Number
        Phone Type: Phone Type
      mode: upsert
      missing: delete # a changed number has a new id, so the old row must go

  - name: Has Home
    description: An entry with no digits, such as n/a, is no number.
    filter:
      from: Guests
      where: regexp_like("Home Phone", '[0-9]')
  - name: Format Home
    formula:
      from: Has Home
      steps:
        - set:
            Clean Phone Number: regexp_replace("Home Phone", '[^0-9]', '')
        - set:
            Guest Phone Number Id: concat("Guest Id", '-', "Clean Phone Number")
        - set:
            Phone Type: "'Home'"
        - drop: [First Name, Surname, Email, Mobile, Home Phone, Birth Date]
  - name: Save Home
    output:
      from: Format Home
      object: GuestHomePhoneNumbers
      fields:
        Guest Phone Number Id: Guest Phone Number Id
        Guest Id: Guest Id
        Phone Number: Clean Phone Number
        Phone Type: Phone Type
      mode: upsert
      missing: delete # a changed number has a new id, so the old row must go
