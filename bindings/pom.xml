<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>rdmabench</groupId>
    <artifactId>rdmabench</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>bindings</artifactId>
  <description>jextract's output, never edited or linted</description>

  <properties>
    <spotless.skip>true</spotless.skip>
    <checkstyle.skip>true</checkstyle.skip>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-compile</id>
            <configuration>
              <compilerArgs combine.self="override"/>
              <annotationProcessorPaths combine.self="override"/>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
