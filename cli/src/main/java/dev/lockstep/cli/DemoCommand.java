package dev.lockstep.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.Engine;
import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.catalog.Limits;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.debezium.json.internal.EventFile;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.http.internal.JettyServer;
import dev.lockstep.spi.internal.source.Source;
import dev.lockstep.sql.internal.Flow;
import dev.lockstep.sql.internal.ViewStatement;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "demo",
        header = "Replays a recording of a small shop through three views, and shows their deltas.",
        description = {
            "",
            "It needs no database, and works in a scratch store that it then removes. With --http it runs a busy shop instead, and shows it on a live page until Ctrl-C.",
            ""
        })
final class DemoCommand implements Callable<Integer> {
    private static final long MEMORY_BYTES = 16 << 20;
    private static final int REVISIONS_SHOWN = 5;
    private static final Duration HISTORY = Duration.ofMinutes(10);

    private final Console console;

    @Mixin
    HttpOptions http = new HttpOptions();

    @Mixin
    AccessOptions access = new AccessOptions();

    @Mixin
    StoreOption unusedStore = new StoreOption();

    DemoCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        Path scratch = Files.createTempDirectory("lockstep-demo");
        try (JettyServer server = http.listen(access.read(http.areGiven()), console)) {
            if (server == null) {
                showRecording(scratch);
            } else {
                showLive(server, scratch);
            }
        } finally {
            Disk.delete(scratch);
        }
        return 0;
    }

    private void showLive(JettyServer server, Path store) throws IOException, InterruptedException {
        Flow flow = bundledFlow("busy-shop.sql");
        CountDownLatch stop = new CountDownLatch(1);
        console.onStop(stop::countDown);
        Settings settings = Settings.inline(MEMORY_BYTES, Clock.systemUTC(), console::notice);
        try (LiveEngine engine = LiveEngine.open(store, settings, Engine::openOrCreate);
                JettyServer.Serving unused = server.serve(engine, Optional.empty())) {
            engine.run(core -> {
                core.lifecycle().run(flow, SourceAccess.of(Optional.empty()), false);
                core.lifecycle().limit(Limits.DEFAULT.retaining(HISTORY, Limits.DEFAULT.retainBytes()));
            });
            engine.start();
            console.notice("Open that address in a browser. Ctrl-C ends the demo.");
            new BusyShop(engine.ingest()).tradeUntil(stop);
        }
    }

    private void showRecording(Path store) throws IOException {
        Flow flow = bundledFlow("shop.sql");
        replay(flow, store);
        console.print("""
                Debezium recorded these transactions from PostgreSQL. Each gives every view one revision.
                Here are the snapshot and the first few that change each view.
                """);
        for (ViewStatement view : flow.views()) {
            console.print("\n" + view.sql() + "\n\n");
            DeltasCommand.printFirst(store, view.name(), REVISIONS_SHOWN, console.out());
        }
        console.print("\nNext: lockstep run flow.sql --source postgres://user@host:port/db\n");
    }

    private static void replay(Flow flow, Path store) throws IOException {
        Settings settings = Settings.inline(MEMORY_BYTES, Clock.systemUTC(), notice -> {});
        try (InputStream events = bundled("shop.jsonl");
                Source recording = EventFile.of("the recording", events, settings.notices());
                Engine engine = Engine.openOrCreate(store, settings)) {
            engine.lifecycle().run(flow, SourceAccess.of(recording.catalog()), false);
            recording.run(engine.ingest(), true);
            engine.settle();
        }
    }

    private static Flow bundledFlow(String name) throws IOException {
        try (InputStream sql = bundled(name)) {
            return Flow.parse(new String(sql.readAllBytes(), UTF_8), name);
        }
    }

    private static InputStream bundled(String name) {
        return requireNonNull(DemoCommand.class.getResourceAsStream("demo/" + name), name);
    }
}
