<configuration>
  <include resource="org/springframework/boot/logging/logback/defaults.xml"/>
  <include resource="org/springframework/boot/logging/logback/console-appender.xml"/>
  <root level="ERROR">
    <appender-ref ref="CONSOLE"/>
  </root>
  <!-- It calls a missing Docker engine an error, though local servers then step in. -->
  <logger name="org.testcontainers.dockerclient" level="OFF"/>
  <!-- The tests lose locks on purpose. -->
  <logger name="io.dmutex.examples.recipes.http.LockErrors" level="OFF"/>
</configuration>
