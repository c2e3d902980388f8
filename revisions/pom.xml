<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.lockstep</groupId>
    <artifactId>lockstep</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>lockstep-revisions</artifactId>
  <description>Revision files: their writer, and the reader that needs no engine.</description>

  <properties>
    <module.name>dev.lockstep.revisions</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.lockstep</groupId>
      <artifactId>lockstep-delta-format</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- Only ArrowBatches loads it, so a consumer of rows need not have it. -->
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>arrow-vector</artifactId>
      <version>${arrow.version}</version>
      <optional>true</optional>
    </dependency>
  </dependencies>
</project>
