<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.dmutex</groupId>
    <artifactId>dmutex-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>mutex-bom</artifactId>
  <packaging>pom</packaging>
  <name>dmutex BOM</name>
  <description>One version for all of dmutex's libraries.</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.dmutex</groupId>
        <artifactId>mutex-api</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.dmutex</groupId>
        <artifactId>mutex-fake</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.dmutex</groupId>
        <artifactId>mutex-native</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.dmutex</groupId>
        <artifactId>mutex-postgres</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.dmutex</groupId>
        <artifactId>mutex-redis</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.dmutex</groupId>
        <artifactId>mutex-spring</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.dmutex</groupId>
        <artifactId>mutex-testkit</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.dmutex</groupId>
        <artifactId>mutex-zookeeper</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <!-- Installed without its parent, which would also pin a user's Netty, JUnit and SLF4J. -->
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
        <configuration>
          <updatePomFile>true</updatePomFile>
          <pomElements>
            <dependencyManagement>interpolate</dependencyManagement>
          </pomElements>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
