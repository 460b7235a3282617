<?xml version="1.0" encoding="UTF-8"?>
<manifest>
  <processType>CustomerPurge</processType>
  <totalRecordCount>2</totalRecordCount>
  <files>
    <file><name>leavers.csv</name><size>24</size><recordCount>2</recordCount></file>
  </files>
</manifest>
