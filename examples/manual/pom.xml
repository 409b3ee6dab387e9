<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.dmutex</groupId>
    <artifactId>examples</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>manual</artifactId>
  <name>dmutex examples from the manual</name>

  <properties>
    <module.name>io.dmutex.examples.manual</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.dmutex</groupId>
      <artifactId>printer</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
