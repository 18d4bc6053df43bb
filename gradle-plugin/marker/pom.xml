<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.ginrs</groupId>
    <artifactId>gin-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../..</relativePath>
  </parent>
  <groupId>dev.ginrs.gin</groupId>
  <artifactId>dev.ginrs.gin.gradle.plugin</artifactId>
  <packaging>pom</packaging>
  <description>Leads Gradle from the plugin's id to its jar.</description>

  <dependencies>
    <dependency>
      <groupId>dev.ginrs</groupId>
      <artifactId>gin-gradle-plugin</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
