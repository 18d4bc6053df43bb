<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.ginrs</groupId>
    <artifactId>gin-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>gin-jni-bridge</artifactId>
  <description>The engine's native library and its loader. Each plugin folds this jar into its own.</description>

  <properties>
    <maven.deploy.skip>true</maven.deploy.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>com.google.code.gson</groupId>
      <artifactId>gson</artifactId>
      <version>2.10.1</version>
    </dependency>
  </dependencies>

  <build>
    <sourceDirectory>java/main</sourceDirectory>
    <testSourceDirectory>java/test</testSourceDirectory>
    <resources>
      <resource>
        <directory>${output.root}/resources</directory>
      </resource>
    </resources>
  </build>
</project>
