package dev.lockstep.cli.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.logging.Level;
import org.junit.jupiter.api.Test;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Each test has a JVM of its own, since the logging frameworks are set up once in a process. */
class LibraryLogsTest {
    /** Logs as careless libraries do. */
    static final class Libraries {
        public static void main(String[] arguments) {
            new Log(System.err, LogLevel.INFO, LogFormat.TEXT).captureProcess();
            String secret = arguments[0];

            Logger library = LoggerFactory.getLogger("org.example.Driver");
            library.info("Connecting");
            LoggerFactory.getLogger("io.debezium.pipeline.ErrorHandler").error("Producer failure");
            LoggerFactory.getLogger("io.debezium.relational.RelationalDatabaseSchema")
                    .warn("No table is included by '{}'", "t");
            for (int attempt = 0; attempt < 3; attempt++) {
                library.warn("Login {} was refused", secret, new SQLException(secret, new IOException(secret)));
            }
            library.atError().addKeyValue("row", secret).log("Cannot read " + secret);
            java.util.logging.Logger.getLogger("org.example.Jdk").log(Level.WARNING, "Bad URL {0}", secret);
            System.getLogger("dev.lockstep.http").log(System.Logger.Level.INFO, "Ours is whole: " + secret.length());
        }
    }

    /** Does what a short command does with its log. */
    static final class ShortCommand {
        public static void main(String[] arguments) {
            Log log = new Log(System.err, LogLevel.INFO, LogFormat.PLAIN);
            log.captureProcess();
            log.write(LogLevel.INFO, "At version 3");
        }
    }

    @Test
    void aLibrarysWarningHasALevelAndNoneOfItsData() throws Exception {
        assertThat(outputOf(Libraries.class, "-XX:TieredStopAtLevel=1"))
                .map(line -> line.substring(line.indexOf(' ') + 1).replaceFirst("java:\\d+", "java:N"))
                .containsExactly(
                        "WARN  org.example.Driver: Login {} was refused [java.sql.SQLException] [java.io.IOException]",
                        "ERROR org.example.Driver: a message that may hold data is left out (LibraryLogsTest.java:N)",
                        "WARN  org.example.Jdk: Bad URL {0}",
                        "INFO  Ours is whole: 7");
    }

    @Test
    void aShortCommandLoadsNoLoggingFramework() throws Exception {
        assertThat(outputOf(ShortCommand.class, "-verbose:class"))
                .contains("At version 3")
                .anyMatch(line -> line.contains(Log.class.getName()))
                .noneMatch(line -> line.matches(".* (ch\\.qos|org\\.slf4j|java\\.util\\.logging)\\..*"));
    }

    private static List<String> outputOf(Class<?> main, String flag) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        flag,
                        "-cp",
                        System.getProperty("java.class.path"),
                        main.getName(),
                        "hunter2")
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output.lines().toList();
    }
}
