package io.dmutex.comparison.results;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.comparison.plan.Network;
import io.dmutex.comparison.plan.Workload;
import io.dmutex.comparison.subject.Subject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.json.JsonMapper;

class ResultsFileTest {
  @TempDir Path folder;

  @Test
  void formatOneIsReadAndWrittenUnchanged() throws Exception {
    Results results = Samples.results();
    ResultsFile.write(results, folder.resolve(ResultsFile.NAME));

    JsonMapper json = new JsonMapper();
    assertThat(json.readTree(folder.resolve(ResultsFile.NAME)))
        .isEqualTo(json.readTree(Samples.file()));
    assertThat(ResultsFile.read(folder)).isEqualTo(results);
    assertThat(results.speedOf(Subject.REDIS, Workload.CONTENDED, Network.LAN).orElseThrow().rate())
        .isEqualTo(900);
  }

  @Test
  void theNamesInTheFileAreFixed() {
    assertThat(
            new JsonMapper()
                .writeValueAsString(
                    List.of(
                        Subject.values(),
                        Workload.values(),
                        Network.values(),
                        Failure.Fault.values(),
                        Scale.Strain.values()))
                .replace("\"", ""))
        .isEqualTo(
            "[[central,ricart-agrawala,token-ring,zookeeper,curator,redis,redis-jedis,redlock,"
                + "redisson,redisson-fair,spring,textbook,postgres,spring-jdbc,shedlock-jdbc,"
                + "advisory],[solo,fresh,spread,contended,hot,hot-1ms,"
                + "solo-shared,solo-permit,readers,permits,old-snapshot],"
                + "[loopback,1ms,20ms],[dead-holder,dead-server,cut-off-holder],"
                + "[holds,waiters,names,limit,threads,dead-waiters]]");
  }

  @Test
  void fieldsThatALaterVersionAddedAreIgnored() throws Exception {
    assertThat(ResultsFile.read(edited("\"format\": 1", "\"format\": 1, \"later\": [1]")))
        .isEqualTo(Samples.results());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "format": 1   | "format": 2 | has format 2, and this version reads format 1
          "format": 1,  | ''          | does not hold the results
          "format": 1,  | "format": , | is damaged
          "redisson"    | "etcd"      | etcd
          "speed"       | "sped"      | is damaged
          "waitMillis"  | "waits"     | is damaged
          "contended"   | "readers"   | is damaged
          800.0, 900.0, 950.0 | ''    | is damaged
          """)
  void anythingElseIsRefusedWithTheCause(String from, String to, String cause) throws Exception {
    Path file = edited(from, to);

    assertThatThrownBy(() -> ResultsFile.read(file))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(cause);
  }

  private Path edited(String from, String to) throws Exception {
    return Files.writeString(
        folder.resolve("edited.json"), Files.readString(Samples.file()).replace(from, to));
  }
}
