# note: the opening comment
label: Everything # note: on the label
variables:
  Least: {type: "decimal(18,2)", default: 010}   # note: on a variable
  Twice:
    type: "decimal(18,2)"
    default_formula: $Least * 2

nodes:
  # note: a heading

  - name: Orders
    source: {object: Orders}
  - name: Customers
    source:
      object: Customers
      fields:
        - CustomerId # note: in a list
        - Name as Customer Name
        - ParentId
        - Region
  # note: above a node
  - name: Paid
    filter:
      from: Orders # note: on a wire
      where: |
        Status = 'paid' -- Amount is no field in here
        and Amount >= $Least
  - name: Tidy
    formula:
      from: Paid
      steps:
        - set:
            Tax: round(Amount * 0.2, 2)
            Gross: Amount + Tax # note: on a formula
            Status: upper(status)
            Channel: "'Amount'"
            Copy: "Order Day"
        - split: {field: Status, on: "A", into: [Head, Tail]}
        - bucket:
            field: Amount
            into: Size
            buckets:
              Tax: {below: 100}
              Large: {from: 100}
        - rename: {Head: Tail, Tail: Head}
        - cast: {Id: text}
        - drop: Channel
  - name: Named
    join: {type: full, left: Tidy, right: Customers, keys: [CustomerId]}
  - name: Prefixed
    join:
      type: lookup
      left: Orders
      right: Orders
      keys: {CustomerId: CustomerId}
      left_fields: [Id, Amount as Own, # note: inside brackets
        Status]
      right_prefix: Last
      order_by: [Order Day desc]
  - name: Totals
    aggregate:
      from: Named
      by: [Region as Area]
      fields:
        Amount: sum(Amount)
        Most: max(Amount) filter (where Gross > $Twice)
        Who: first("Customer Name" order by Gross)
  - name: Ranked
    window:
      from: Prefixed
      partition_by: Status
      order_by: [Id]
      fields: {Own: sum(Own), Place: row_number()}
  - name: Once
    deduplicate: {from: Orders, by: [CustomerId], order_by: [Amount desc]}
  - name: Best
    top: {from: Once, rows: 2, order_by: [Amount desc]}
  - name: Both
    append: {from: [Best, Totals], allow_mismatch: true}
  - name: Wide
    pivot:
      from: Orders
      by: [CustomerId]
      on: Status
      values: [paid, refunded]
      fields: {Sum: sum(Amount), Count: count(*)}
  - name: Long
    unpivot: {from: Customers, fields: [Customer Name, Region as Place], name: What, value: Text}
  - name: Tree
    hierarchy:
      from: Customers
      id: CustomerId
      parent: ParentId
      path: Path
      path_of: Customer Name
      rollup: {Below: count(Region)}
  - name: Updated
    update: {from: Tree, with: Once, keys: [CustomerId], fields: {Region: Status}}
  - name: Checked
    assert: {from: Updated, that: Below > 0}
  - name: Fired
    rules:
      from: Orders
      id_field: Rule
      rules:
        - id: big
          expression: Amount > 2
          symbols:
            Amount: {field: Id}
        - id: dear
          expression: Amount > 100
  -
    name: Queried
    sql:
      inputs: [Wide]
      query: |
        select CustomerId, "paid Sum" + $Least as More, '$Least' as Word from Wide
  - {name: SaveNamed, output: {from: Named, object: A}}
  - {name: SaveRanked, output: {from: Ranked, object: B, key: Id, winner: [Own desc]}}
  - {name: SaveBoth, output: {from: Both, object: C}}
  - {name: SaveLong, output: {from: Long, object: D, fields: [CustomerId, What, Text]}}
  - {name: SaveChecked, output: {from: Checked, object: E, fields: {K: CustomerId, R: Region, P: Path}}}
  - {name: SaveFired, output: {from: Fired, object: F}}
  - {name: SaveQueried, output: {from: Queried, object: G}}
# note: the closing comment
