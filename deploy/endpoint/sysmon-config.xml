<!-- An empty "exclude" list reports every event of its kind. -->
<Sysmon schemaversion="4.82">
  <EventFiltering>
    <ProcessCreate onmatch="exclude"/>
    <ProcessTerminate onmatch="exclude"/>
    <DnsQuery onmatch="exclude"/>
    <RuleGroup groupRelation="or">
      <NetworkConnect onmatch="exclude">
        <Initiated condition="is">false</Initiated>
        <DestinationIp condition="is">127.0.0.1</DestinationIp>
        <DestinationIp condition="is">0:0:0:0:0:0:0:1</DestinationIp>
      </NetworkConnect>
    </RuleGroup>
    <RuleGroup groupRelation="or">
      <FileCreate onmatch="exclude">
        <TargetFilename condition="begin with">C:\Windows\</TargetFilename>
        <TargetFilename condition="begin with">C:\Program</TargetFilename>
        <TargetFilename condition="contains">\AppData\</TargetFilename>
        <TargetFilename condition="contains">\.git\</TargetFilename>
        <TargetFilename condition="contains">\node_modules\</TargetFilename>
      </FileCreate>
    </RuleGroup>
  </EventFiltering>
</Sysmon>
