package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The plugin is compiled here, so that its classes are in its jar and nowhere on the class path. */
class PluginsTest {
    private static final String PLUGIN = """
            import dev.lockstep.format.*;
            import dev.lockstep.spi.*;
            import dev.lockstep.spi.function.*;
            import dev.lockstep.spi.sink.*;
            import dev.lockstep.spi.source.*;
            import java.nio.file.*;
            import java.util.*;

            public class Plugin {
                public static class Shout implements ScalarFunction<String> {
                    public String name() { return "shout"; }
                    public String version() { return "1"; }
                    public List<SqlColumn> parameters() { return List.of(SqlType.TEXT.column("word")); }
                    public SqlType<String> result() { return SqlType.TEXT; }
                    public String apply(Row arguments) { return arguments.getString("word") + "!"; }
                }

                public static class Word implements SourceProvider {
                    public UrlForm urlForm() { return UrlForm.of("word", "word:///text"); }
                    public SourceConnector connector(ConnectorUrl url, ConnectorOptions options) {
                        return opened -> new Source() {
                            public void run(SourceContext context, boolean untilIdle) {
                                System.err.println("The plugin's own line");
                                ChangeWriter writer = context.writer();
                                dev.lockstep.spi.source.SourceTable words = context.store().wanted().get(0);
                                writer.beginSnapshot(List.of(words));
                                writer.write(writer.newBatch().insert(words, url.path().get().replace("/", "")));
                                writer.commitSnapshot(java.time.Instant.EPOCH, "end");
                            }
                            public void stop() {}
                        };
                    }
                }

                public static class Touch implements SinkProvider {
                    public UrlForm urlForm() { return UrlForm.of("touch", "touch:///folder"); }
                    public SinkConnector connector(ConnectorUrl url, ConnectorOptions options) {
                        return new SinkConnector() {
                            public String name() { return "touch"; }
                            public Sink open(SinkContext context) {
                                return new Sink() {
                                    public Optional<Position> position(String view) { return Optional.empty(); }
                                    public void replace(RelationalRevision revision) {
                                        Path.of("/" + url.path().get(), "received").toFile().mkdir();
                                    }
                                    public void append(Next.Delta delta) {}
                                    public void retire(String view) {}
                                    public void commit() {}
                                    public void close() {}
                                };
                            }
                        };
                    }
                }
            }
            """;

    private static Path jar;

    private Cli cli;

    @BeforeAll
    static void buildTheJar(@TempDir Path folder) throws IOException {
        Path classes = folder.resolve("classes");
        Path services = Files.createDirectories(classes.resolve("META-INF/services"));
        Files.writeString(services.resolve("dev.lockstep.spi.function.UserFunction"), "Plugin$Shout");
        Files.writeString(services.resolve("dev.lockstep.spi.source.SourceProvider"), "Plugin$Word");
        Files.writeString(services.resolve("dev.lockstep.spi.sink.SinkProvider"), "Plugin$Touch");
        Path source = Files.writeString(folder.resolve("Plugin.java"), PLUGIN);
        jar = Files.createDirectory(folder.resolve("plugins")).resolve("plugin.jar");

        String classPath = System.getProperty("java.class.path");
        runTool("javac", "-proc:none", "-cp", classPath, "-d", classes.toString(), source.toString());
        runTool("jar", "--create", "--file", jar.toString(), "-C", classes.toString(), ".");
    }

    private static void runTool(String name, String... arguments) {
        assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments))
                .as(name)
                .isZero();
    }

    @BeforeEach
    void writeFlow(@TempDir Path folder) throws IOException {
        cli = new Cli(folder).withFlow("""
                CREATE TABLE words (word text PRIMARY KEY);
                CREATE MATERIALIZED VIEW loud AS SELECT shout(word) FROM words;
                """);
    }

    @Test
    void oneJarBringsAFunctionASourceAndASink() {
        cli.catchUp("word:///hello", "--plugin", jar, "--sink", "touch://" + cli.folder());

        assertThat(cli.jsonLines("show", "loud")).containsExactly(Map.of("shout", "hello!"));
        assertThat(cli.folder().resolve("received")).exists();
        assertThat(cli.jsonLines("query", "SELECT shout(shout) FROM loud", "--plugin", jar.getParent()))
                .containsExactly(Map.of("shout", "hello!!"));
        cli.call("verify", "--plugin", jar).succeeded();
        cli.call("doctor", cli.flow(), "--plugin", jar).succeeded();
        cli.call("explain", cli.flow(), "--plugin", jar).succeeded();
    }

    @Test
    void thoseBeforeAndAfterTheCommandsNameAddUp() throws IOException {
        Path other = cli.folder().resolve("other.jar");
        runTool(
                "jar",
                "--create",
                "--file",
                other.toString(),
                "-C",
                cli.folder().toString(),
                "flow.sql");

        cli.call("--plugin", jar, "explain", cli.flow(), "--plugin", other).succeeded();
        cli.call("--plugin", other, "explain", cli.flow(), "--plugin", jar).succeeded();
    }

    @Test
    void whatAPluginPrintsIsARecordOfAJsonLog() throws IOException, InterruptedException {
        Process run = cli.start("run", "run", cli.flow(), "--source=word:///a", "--plugin", jar, "--log-format=json");

        assertThat(run.waitFor()).isZero();
        assertThat(Files.readAllLines(cli.folder().resolve("run.err")))
                .map(line -> Json.object(line).get("message"))
                .contains("The plugin's own line");
    }

    @Test
    void withoutItTheSchemeIsUnknown() {
        assertThat(cli.call("run", cli.flow(), "--source", "word:///hello")
                        .failedWith(ErrorCode.BAD_ARGUMENT)
                        .err())
                .contains("no source for word://", "postgres://");
        assertThat(cli.store()).doesNotExist();
    }

    @Test
    void whatIsNoJarIsRefused() {
        for (Path path : new Path[] {cli.folder().resolve("missing.jar"), cli.flow(), cli.folder()}) {
            assertThat(cli.call("doctor", cli.flow(), "--plugin", path)
                            .failedWith(ErrorCode.FILE_UNREADABLE)
                            .err())
                    .contains("file: " + path);
        }
    }
}
