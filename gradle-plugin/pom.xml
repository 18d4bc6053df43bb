<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.ginrs</groupId>
    <artifactId>gin-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>gin-gradle-plugin</artifactId>
  <name>Gin</name>
  <description>Genetic improvement for Java: patches that are measurably faster and behave the same</description>

  <dependencies>
    <dependency>
      <groupId>dev.ginrs</groupId>
      <artifactId>gin-jni-bridge</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- With Gradle's API as a jar, building the plugin needs no Gradle. -->
    <dependency>
      <groupId>dev.gradleplugins</groupId>
      <artifactId>gradle-api</artifactId>
      <version>8.11.1</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.codehaus.groovy</groupId>
      <artifactId>groovy</artifactId>
      <version>3.0.22</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <configuration>
          <!-- All plugins of a Gradle project share one class path. -->
          <relocations>
            <relocation>
              <pattern>com.google.gson</pattern>
              <shadedPattern>dev.ginrs.gradle.gson</shadedPattern>
            </relocation>
          </relocations>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
