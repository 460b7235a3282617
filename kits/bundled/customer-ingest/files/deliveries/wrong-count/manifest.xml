<?xml version="1.0" encoding="UTF-8"?>
<manifest>
  <processType>CustomerLoad</processType>
  <totalRecordCount>3</totalRecordCount>
  <files>
    <file><name>east.csv</name><size>159</size><recordCount>3</recordCount></file>
  </files>
</manifest>
