<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.dmutex</groupId>
    <artifactId>dmutex-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>mutex-postgres</artifactId>
  <name>dmutex on PostgreSQL</name>
  <description>The backend for PostgreSQL, and the fence for its transactions.</description>

  <properties>
    <module.name>io.dmutex.postgres</module.name>
    <hikari.version>6.3.3</hikari.version>
    <!-- scripts/versions also runs the contract behind PgBouncer. -->
    <excludedGroups>versions</excludedGroups>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.dmutex</groupId>
      <artifactId>mutex-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
    </dependency>
    <dependency>
      <groupId>com.zaxxer</groupId>
      <artifactId>HikariCP</artifactId>
      <version>${hikari.version}</version>
      <optional>true</optional>
    </dependency>
    <!-- Only so that the compiler can read the annotations on the driver's classes. -->
    <dependency>
      <groupId>org.checkerframework</groupId>
      <artifactId>checker-qual</artifactId>
      <version>3.55.1</version>
      <scope>provided</scope>
    </dependency>

    <dependency>
      <groupId>io.dmutex</groupId>
      <artifactId>mutex-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.dmutex</groupId>
      <artifactId>mutex-contract</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
