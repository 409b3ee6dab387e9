<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.dmutex</groupId>
    <artifactId>dmutex-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>mutex-zookeeper</artifactId>
  <name>dmutex on ZooKeeper</name>
  <description>The zookeeper:// backend, compatible with Curator's InterProcessMutex.</description>

  <properties>
    <module.name>io.dmutex.zookeeper</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.dmutex</groupId>
      <artifactId>mutex-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.curator</groupId>
      <artifactId>curator-framework</artifactId>
      <version>${curator.version}</version>
      <exclusions>
        <exclusion>
          <groupId>org.apache.zookeeper</groupId>
          <artifactId>zookeeper</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- ZooKeeper asks for Netty 4.1 and Lettuce for 4.2, and a mix of the two breaks Lettuce.
         ZooKeeper runs on 4.2, so its Netty is replaced with the project's. -->
    <dependency>
      <groupId>org.apache.zookeeper</groupId>
      <artifactId>zookeeper</artifactId>
      <version>${zookeeper.version}</version>
      <exclusions>
        <exclusion>
          <groupId>io.netty</groupId>
          <artifactId>*</artifactId>
        </exclusion>
        <exclusion>
          <groupId>ch.qos.logback</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-handler</artifactId>
      <scope>runtime</scope>
    </dependency>
    <!-- The TLS transport asks these classes whether epoll is there; it needs no native library. -->
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-transport-classes-epoll</artifactId>
      <scope>runtime</scope>
    </dependency>
    <!-- ZooKeeper's class files name these annotations, and javac warns if they are missing. -->
    <dependency>
      <groupId>com.github.spotbugs</groupId>
      <artifactId>spotbugs-annotations</artifactId>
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
    <!-- For InterProcessLockAdapter, whose users have it already. -->
    <dependency>
      <groupId>org.apache.curator</groupId>
      <artifactId>curator-recipes</artifactId>
      <version>${curator.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
