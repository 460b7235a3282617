<?xml version="1.0" encoding="UTF-8"?>
<manifest>
  <processType>CustomerLoad</processType>
  <totalRecordCount>5</totalRecordCount>
  <files>
    <file><name>north.csv</name><size>227</size><recordCount>3</recordCount></file>
    <file><name>south.csv</name><size>142</size><recordCount>2</recordCount></file>
  </files>
</manifest>
