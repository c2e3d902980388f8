package dev.lockstep.flink.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.internal.Engine;
import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.format.Manifest;
import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.ViewReader;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.kafka.consumer.KafkaViews;
import dev.lockstep.kafka.source.KafkaSource;
import dev.lockstep.spi.ConnectorContext;
import dev.lockstep.spi.internal.source.SourceRunner;
import dev.lockstep.sql.internal.Flow;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;

/** A view's history as text, an entry a revision: its manifest and its changes in order, and last its failure if it has one. */
final class Revisions {
    private Revisions() {}

    static Map<String, List<String>> ofEmbeddedEngine(String flow, String source) {
        Path store = Disk.attempt(Path.of(""), () -> Files.createTempDirectory("store"));
        Flow parsed = Flow.parse(flow, "flow.sql");
        Map<String, List<String>> views = new TreeMap<>();
        Settings settings = Settings.inline(256 << 20, Clock.systemUTC(), notice -> {});
        Properties connector = new Properties();
        connector.putAll(Topics.CONNECTOR);
        try (LiveEngine engine = LiveEngine.open(store, settings, Engine::openOrCreate);
                dev.lockstep.spi.source.Source topics = KafkaSource.of(source, new Properties(), connector)
                        .open(ConnectorContext.of(notice -> {}, Clock.systemUTC()))) {
            engine.run(core -> core.lifecycle().run(parsed, SourceAccess.of(Optional.empty()), false));
            SourceRunner.run(topics, engine.sourceContext(), true);
            Cluster.patiently().pollInterval(Duration.ofMillis(1)).until(() -> !engine.call(Engine::work));
            parsed.views().forEach(view -> views.put(view.name(), read(engine.reader(view.name()))));
        } finally {
            Disk.delete(store);
        }
        return views;
    }

    /** Through the consumer library, which checks each revision against its manifest. */
    static List<String> inTopics(String sink, String view) {
        return read(KafkaViews.reader(sink, view, new Properties()));
    }

    private static List<String> read(ViewReader view) {
        List<String> revisions = new ArrayList<>();
        try (view) {
            Position position;
            try (RelationalRevision first = view.oldest(Duration.ZERO).orElseThrow()) {
                revisions.add(of(first));
                position = first.manifest().position();
            } catch (LockstepException failedAtOnce) {
                return List.of(of(failedAtOnce));
            }
            Next next = view.next(position, Duration.ZERO);
            while (next instanceof Next.Delta delta) {
                revisions.add(of(delta));
                next = view.next(delta.manifest().position(), Duration.ZERO);
            }
            if (next instanceof Next.Failed failed) {
                revisions.add(of(failed.cause()));
            }
        }
        return revisions;
    }

    static String of(RelationalRevision revision) {
        StringBuilder text = new StringBuilder(of(revision.manifest()));
        revision.rows().forEach(row -> text.append("\n").append(row.toJson()));
        return text.toString();
    }

    static String of(Next.Delta delta) {
        StringBuilder text = new StringBuilder(
                of(delta.manifest()) + " at " + delta.manifest().time() + ", " + delta.size());
        delta.changes().forEach(change -> text.append("\n").append(change));
        return text.toString();
    }

    static String of(LockstepException failure) {
        return "failed with %s at revision %s, transaction %s"
                .formatted(
                        failure.code(),
                        failure.facts().get(Fact.REVISION),
                        failure.facts().get(Fact.TRANSACTION));
    }

    private static String of(Manifest manifest) {
        return "%s, version %d: %d rows, digest %s, chain %s"
                .formatted(manifest, manifest.version(), manifest.rows(), manifest.digest(), manifest.chain());
    }

    /** Names the first revision that differs. */
    static void assertSame(String view, List<String> actual, List<String> expected) {
        for (int revision = 0; revision < Math.min(actual.size(), expected.size()); revision++) {
            assertThat(actual.get(revision)).as(view).isEqualTo(expected.get(revision));
        }
        assertThat(actual.size()).as("the revisions of %s", view).isEqualTo(expected.size());
    }
}
