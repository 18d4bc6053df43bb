<?xml version="1.0" encoding="UTF-8"?>
<!-- With GIN_HOME set to this folder: mvn -gs "$GIN_HOME/settings.xml" gin:improve -->
<settings xmlns="http://maven.apache.org/SETTINGS/1.0.0">
  <pluginGroups>
    <pluginGroup>dev.ginrs</pluginGroup>
  </pluginGroups>
  <profiles>
    <profile>
      <id>gin</id>
      <pluginRepositories>
        <pluginRepository>
          <id>gin</id>
          <url>file:${env.GIN_HOME}/repository</url>
        </pluginRepository>
      </pluginRepositories>
    </profile>
  </profiles>
  <activeProfiles>
    <activeProfile>gin</activeProfile>
  </activeProfiles>
</settings>
