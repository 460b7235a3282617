nodes:
  - name: Kinds
    sql:
      query: |
        select 1::bigint as Id, 'Zoë' as Name, 12.50::decimal(18,2) as Price, 0.25::double as Share, true as Paid, date '2024-02-29' as Day,
          timestamp '2025-07-01 09:00:00.000001' as Local, timestamptz '2025-07-01 09:00:00+09' as Moment, ['a', null] as Tags
        union all select 2, '', null, null, null, null, null, null, []
  - name: Save Kinds
    output: {from: Kinds, object: other.Kinds, key: [Id], category: engagement}
  - name: Numbers
    sql: {query: "select range as Id, 1::bigint as Qty from range(1100000)"}
  - name: Save Numbers
    output: {from: Numbers, object: Large, key: [Id]}
