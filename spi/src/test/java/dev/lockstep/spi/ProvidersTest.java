package dev.lockstep.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.source.SourceConnector;
import dev.lockstep.spi.source.SourceProvider;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProvidersTest {
    @TempDir
    Path plugin;

    /** Its connectors tell what they were given by the exception with which they fail to open. */
    public static class Echo implements SourceProvider {
        @Override
        public UrlForm urlForm() {
            return UrlForm.of("echo", "echo://host/path").withAlias("repeat").withHost();
        }

        @Override
        public SourceConnector connector(ConnectorUrl url, ConnectorOptions options) {
            return context -> {
                throw new UnsupportedOperationException(url + " " + options.properties());
            };
        }
    }

    public static final class Rival extends Echo {}

    private URLClassLoader listing(String... providers) throws IOException {
        Path services = Files.createDirectories(plugin.resolve("META-INF/services"));
        Files.write(services.resolve(SourceProvider.class.getName()), List.of(providers));
        return new URLClassLoader(new URL[] {plugin.toUri().toURL()}, getClass().getClassLoader());
    }

    @Test
    void aProviderIsFoundOnlyInItsOwnClassLoader() throws IOException {
        ConnectorOptions options = ConnectorOptions.none().withProperties(Map.of("a", "b"));
        try (URLClassLoader loader = listing(Echo.class.getName())) {
            SourceConnector connector = SourceConnector.of("repeat://here/there", options, loader);

            assertThatThrownBy(() -> connector.open(ConnectorContext.of(sentence -> {}, Clock.systemUTC())))
                    .hasMessage("repeat://here/there {a=b}");
        }
        assertThatThrownBy(() -> SourceConnector.of("echo://here")).hasMessageContaining("has no source at all");
    }

    @Test
    void anUnknownSchemeListsTheKnownOnesAndHidesTheRest() throws IOException {
        try (URLClassLoader loader = listing(Echo.class.getName())) {
            assertThatThrownBy(() -> SourceProvider.all(loader).find("jdbc:oracle://app:hunter2@host"))
                    .hasMessageContaining("there is no source for jdbc:oracle://; a source is echo://host/path")
                    .hasMessageNotContaining("hunter2");
        }
    }

    @Test
    void aFilesNameIsNoUrl() throws IOException {
        try (URLClassLoader loader = listing(Echo.class.getName())) {
            Providers<SourceProvider> sources = SourceProvider.all(loader);

            assertThat(List.of("echo:x", "other://x")).allMatch(sources::isUrl);
            assertThat(List.of("-", "events.jsonl", "T12:00.jsonl", "./echo://x"))
                    .noneMatch(sources::isUrl);
        }
    }

    @Test
    void twoProvidersOfOneSchemeAreRefused() throws IOException {
        try (URLClassLoader loader = listing(Echo.class.getName(), Rival.class.getName())) {
            assertThatThrownBy(() -> SourceProvider.all(loader).find("echo://here"))
                    .hasMessageContainingAll("more than one source for echo://", "$Echo", "$Rival");
        }
    }

    @Test
    void aProviderThatCannotBeLoadedIsNamed() throws IOException {
        try (URLClassLoader loader = listing("com.example.Missing")) {
            assertThatThrownBy(() -> SourceProvider.all(loader))
                    .isInstanceOf(LockstepException.class)
                    .hasMessageContaining("com.example.Missing");
        }
    }

    @Test
    void credentialsAreAskedForEachTimeAndNoSecretIsPrinted() {
        AtomicInteger asked = new AtomicInteger();
        Properties defaults = new Properties();
        defaults.setProperty("sasl.jaas.config", "hunter0");
        ConnectorOptions options = ConnectorOptions.none()
                .withCredentials(() -> Credentials.of("app", "hunter" + asked.incrementAndGet()))
                .withClientProperties(new Properties(defaults));

        assertThat(options.credentials().map(Credentials::password)).contains("hunter1");
        assertThat(options.credentials().map(Credentials::password)).contains("hunter2");
        assertThat(options.clientProperties()).containsEntry("sasl.jaas.config", "hunter0");
        assertThat(options + " " + options.credentials()).doesNotContain("hunter");
    }
}
