<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.lockstep</groupId>
    <artifactId>lockstep</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>lockstep-spi</artifactId>
  <description>The contracts of a source, a sink and a Java function.</description>

  <properties>
    <module.name>dev.lockstep.spi</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.lockstep</groupId>
      <artifactId>lockstep-delta-format</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
