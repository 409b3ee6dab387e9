<?xml version="1.0" encoding="UTF-8"?>
<!-- A template: scripts/check-spring fills in the words in capitals. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.springframework.boot</groupId>
    <artifactId>spring-boot-starter-parent</artifactId>
    <version>BOOT_VERSION</version>
    <relativePath/>
  </parent>

  <groupId>check</groupId>
  <artifactId>check</artifactId>
  <version>1</version>

  <properties>
    <left.out>**/Extras.java</left.out>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter</artifactId>
    </dependency>
    <dependency>
      <groupId>io.dmutex</groupId>
      <artifactId>mutex-spring</artifactId>
      <version>DMUTEX_VERSION</version>
    </dependency>
    <dependency>
      <groupId>io.dmutex</groupId>
      <artifactId>BACKEND</artifactId>
      <version>DMUTEX_VERSION</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <excludes>
            <exclude>${left.out}</exclude>
          </excludes>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>full</id>
      <properties>
        <left.out>nothing</left.out>
      </properties>
      <dependencies>
        <dependency>
          <groupId>org.springframework.boot</groupId>
          <artifactId>spring-boot-starter-actuator</artifactId>
        </dependency>
        <dependency>
          <groupId>org.springframework.boot</groupId>
          <artifactId>spring-boot-starter-data-redis</artifactId>
        </dependency>
        <dependency>
          <groupId>org.springframework.integration</groupId>
          <artifactId>spring-integration-core</artifactId>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>jdbc</id>
      <dependencies>
        <dependency>
          <groupId>org.springframework.boot</groupId>
          <artifactId>spring-boot-starter-jdbc</artifactId>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>jedis</id>
      <dependencies>
        <dependency>
          <groupId>redis.clients</groupId>
          <artifactId>jedis</artifactId>
        </dependency>
      </dependencies>
    </profile>
    <!-- Lettuce comes with the starter. -->
    <profile>
      <id>lettuce</id>
    </profile>
  </profiles>
</project>
