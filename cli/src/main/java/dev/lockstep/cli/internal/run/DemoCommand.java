package dev.lockstep.cli.internal.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.lockstep.cli.internal.common.Console;
import dev.lockstep.cli.internal.common.StoreOption;
import dev.lockstep.cli.internal.log.LogLevel;
import dev.lockstep.cli.internal.read.DeltasCommand;
import dev.lockstep.core.FlowDefinition;
import dev.lockstep.core.FlowEngine;
import dev.lockstep.debezium.json.EventFiles;
import dev.lockstep.http.HttpServer;
import dev.lockstep.spi.ConnectorOptions;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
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
public final class DemoCommand implements Callable<Integer> {
    private static final long MEMORY_BYTES = 16 << 20;
    private static final int REVISIONS_SHOWN = 5;
    private static final Duration HISTORY = Duration.ofMinutes(10);
    private static final long HISTORY_BYTES = 1L << 30;

    private final Console console;

    @Mixin
    HttpOptions http = new HttpOptions();

    @Mixin
    AccessOptions access = new AccessOptions();

    @Mixin
    StoreOption unusedStore = new StoreOption();

    public DemoCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        Path scratch = Files.createTempDirectory("lockstep-demo");
        try (HttpServer server = http.open(access.read(http.areGiven()), console)) {
            if (server == null) {
                showRecording(scratch);
            } else {
                showLive(server, scratch);
            }
        } finally {
            MoreFiles.deleteRecursively(scratch, RecursiveDeleteOption.ALLOW_INSECURE);
        }
        return 0;
    }

    private void showLive(HttpServer server, Path store) throws IOException, InterruptedException {
        CountDownLatch stop = new CountDownLatch(1);
        console.onStop(stop::countDown);
        try (FlowEngine engine = FlowEngine.at(store)
                .memory(MEMORY_BYTES)
                .retain(HISTORY, HISTORY_BYTES)
                .notices(console.notices())
                .open()) {
            server.serve(engine);
            engine.activate(bundledFlow("busy-shop.sql"));
            console.notice("Open that address in a browser. Ctrl-C ends the demo.");
            new BusyShop(engine.manualSource()).tradeUntil(stop);
        }
    }

    private void showRecording(Path store) throws IOException {
        FlowDefinition flow = bundledFlow("shop.sql");
        try (InputStream events = bundled("shop.jsonl");
                FlowEngine engine = FlowEngine.at(store)
                        .memory(MEMORY_BYTES)
                        .notices(notice -> console.log().write(LogLevel.DEBUG, notice))
                        .follow(EventFiles.source("the recording", events, ConnectorOptions.none()), flow)
                        .build()) {
            engine.runUntilIdle();
        }

        console.print("""
                Debezium recorded these transactions from PostgreSQL. Each gives every view one revision.
                Here are the snapshot and the first few that change each view.
                """);
        for (Map.Entry<String, String> view : flow.views().entrySet()) {
            console.print("\n" + view.getValue() + "\n\n");
            DeltasCommand.printFirst(store, view.getKey(), REVISIONS_SHOWN, console.out());
        }
        console.print("\nNext: lockstep run flow.sql --source postgres://user@host:port/db\n");
    }

    private static FlowDefinition bundledFlow(String name) throws IOException {
        try (InputStream sql = bundled(name)) {
            return FlowDefinition.of(new String(sql.readAllBytes(), UTF_8), name);
        }
    }

    private static InputStream bundled(String name) {
        return requireNonNull(DemoCommand.class.getResourceAsStream("/dev/lockstep/cli/demo/" + name), name);
    }
}
