<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.dmutex</groupId>
    <artifactId>examples</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>recipes</artifactId>
  <name>dmutex recipes</name>

  <properties>
    <module.name>io.dmutex.examples.recipes</module.name>
    <!-- Lock names refer to arguments by name. Boot's parent POM sets this too. -->
    <maven.compiler.parameters>true</maven.compiler.parameters>
    <!-- Boot 4's test support needs JUnit 6. -->
    <junit.version>6.1.3</junit.version>
    <kotlin.version>2.4.21</kotlin.version>
    <!-- The compiler's daemon would outlive the build. -->
    <kotlin.compiler.daemon>false</kotlin.compiler.daemon>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-dependencies</artifactId>
        <version>${spring-boot-4.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <!-- docs/recipes.md quotes each group, so they spell out the versions that a reader needs. -->
  <dependencies>
    <!-- The common setup -->
    <dependency>
      <groupId>io.dmutex</groupId>
      <artifactId>mutex-spring</artifactId>
      <version>0.1.0-SNAPSHOT</version>
    </dependency>
    <dependency>
      <groupId>io.dmutex</groupId>
      <artifactId>mutex-redis</artifactId>
      <version>0.1.0-SNAPSHOT</version>
    </dependency>

    <!-- A lock for each order -->
    <dependency>
      <groupId>io.dmutex</groupId>
      <artifactId>mutex-postgres</artifactId>
      <version>0.1.0-SNAPSHOT</version>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-data-jpa</artifactId>
    </dependency>

    <!-- HTTP statuses -->
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-webmvc</artifactId>
    </dependency>

    <!-- A test with the fake -->
    <dependency>
      <groupId>io.dmutex</groupId>
      <artifactId>mutex-fake</artifactId>
      <version>0.1.0-SNAPSHOT</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-webmvc-test</artifactId>
      <scope>test</scope>
    </dependency>

    <!-- Kubernetes -->
    <dependency>
      <groupId>io.dmutex</groupId>
      <artifactId>mutex-native</artifactId>
      <version>0.1.0-SNAPSHOT</version>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-actuator</artifactId>
    </dependency>

    <!-- Kotlin coroutines -->
    <dependency>
      <groupId>org.jetbrains.kotlinx</groupId>
      <artifactId>kotlinx-coroutines-core</artifactId>
      <version>1.11.0</version>
    </dependency>

    <!-- Servers for the recipes' own tests -->
    <dependency>
      <groupId>io.dmutex</groupId>
      <artifactId>mutex-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.jetbrains.kotlin</groupId>
        <artifactId>kotlin-maven-plugin</artifactId>
        <version>${kotlin.version}</version>
        <configuration>
          <jvmTarget>${maven.compiler.release}</jvmTarget>
          <args>
            <arg>-Werror</arg>
          </args>
        </configuration>
        <executions>
          <execution>
            <id>compile</id>
            <goals>
              <goal>compile</goal>
            </goals>
            <configuration>
              <sourceDirs>src/main/kotlin</sourceDirs>
            </configuration>
          </execution>
          <execution>
            <id>test-compile</id>
            <goals>
              <goal>test-compile</goal>
            </goals>
            <configuration>
              <sourceDirs>src/test/kotlin</sourceDirs>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <configuration>
          <kotlin>
            <ktfmt>
              <version>0.64</version>
              <style>GOOGLE</style>
            </ktfmt>
          </kotlin>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- Boot logs through Logback. -->
          <classpathDependencyExcludes>org.slf4j:slf4j-simple</classpathDependencyExcludes>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
