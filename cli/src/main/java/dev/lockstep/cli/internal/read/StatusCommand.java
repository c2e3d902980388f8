package dev.lockstep.cli.internal.read;

import static java.util.stream.Collectors.joining;

import dev.lockstep.cli.internal.common.Console;
import dev.lockstep.cli.internal.common.StoreOption;
import dev.lockstep.cli.internal.common.Stores;
import dev.lockstep.core.status.Health;
import dev.lockstep.core.status.SinkHealth;
import dev.lockstep.core.status.SourceHealth;
import dev.lockstep.core.status.StoreStatus;
import dev.lockstep.core.status.ViewStatus;
import dev.lockstep.format.Repair;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.output.TerminalText;
import dev.lockstep.format.internal.output.print.TextTable;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        header = "Prints each view's state and revisions.",
        description = {
            "",
            "A view is backfilling, running, repairing, paused, failed or retired, whether or not an engine is up. A running engine adds how its sources and sinks stand.",
            ""
        })
public final class StatusCommand implements Callable<Integer> {
    enum Format {
        TABLE,
        JSON
    }

    private final Console console;

    @Option(names = "--format", paramLabel = "FORMAT", description = "table (default) or json.")
    Format format = Format.TABLE;

    @Mixin
    StoreOption store = new StoreOption();

    public StatusCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws IOException {
        StoreStatus status = Stores.client(store, console).status();
        List<ViewStatus> views = status.views();
        Optional<Health> health = status.health();
        switch (format) {
            case TABLE -> printTable(views, health);
            case JSON -> {
                StatusJson json = new StatusJson(console.out());
                for (ViewStatus view : views) {
                    json.write(view, health);
                }
            }
        }
        return 0;
    }

    private void printTable(List<ViewStatus> views, Optional<Health> health) throws IOException {
        TextTable table = new TextTable(
                List.of("view", "state", "revision", "rows", "oldest", "notes"),
                List.of(false, false, true, true, true, false),
                console.out());
        for (ViewStatus view : views) {
            table.add(
                    "",
                    cells(
                            view,
                            view.state().label(),
                            Stream.of(
                                            view.rebuild()
                                                    .map(next -> next.failure().isPresent()
                                                            ? "rebuild failed"
                                                            : "rebuilding"),
                                            view.repair().map(Repair::cause),
                                            describeLocale(view))
                                    .flatMap(Optional::stream)));
            for (ViewStatus former : view.formers()) {
                table.add("", cells(former, "former", Stream.of("identity " + former.identity())));
            }
        }
        table.end();
        for (Map.Entry<String, SourceHealth> source :
                health.map(Health::sources).orElse(Map.of()).entrySet()) {
            printLine("source " + source.getKey() + " is " + describe(source.getValue()));
        }
        for (Map.Entry<String, SinkHealth> sink :
                health.map(Health::sinks).orElse(Map.of()).entrySet()) {
            printSink(sink.getKey(), sink.getValue());
        }
        for (ViewStatus view : views) {
            view.failure().ifPresent(console::error);
            view.rebuild().flatMap(ViewStatus::failure).ifPresent(console::error);
        }
    }

    private void printSink(String name, SinkHealth sink) throws IOException {
        printLine("sink " + name + " is " + describeContact(sink.isUp(), sink.lastContact())
                + sink.problem().map(problem -> ": " + problem.getMessage()).orElse(""));
        for (Map.Entry<String, LockstepException> view : sink.failedViews().entrySet()) {
            printLine("sink " + name + " cannot take " + view.getKey() + ": "
                    + view.getValue().getMessage());
        }
    }

    private void printLine(String line) throws IOException {
        console.print(TerminalText.escape(line) + "\n");
    }

    private static List<String> cells(ViewStatus view, String state, Stream<String> notes) {
        Stream<String> pins =
                view.pins().entrySet().stream().map(pin -> "pin " + pin.getKey() + " at " + pin.getValue());
        return List.of(
                view.name(),
                state,
                figure(view, ViewStatus.Revisions::newest),
                figure(view, ViewStatus.Revisions::rows),
                figure(view, ViewStatus.Revisions::oldest),
                Stream.concat(notes, pins).collect(joining(", ")));
    }

    private static String figure(ViewStatus view, Function<ViewStatus.Revisions, Long> which) {
        return view.revisions().map(which).map(String::valueOf).orElse("");
    }

    private static Optional<String> describeLocale(ViewStatus view) {
        return Stream.concat(
                        view.timeZone().map(zone -> "time zone " + zone).stream(),
                        view.collations().stream().map(collation -> "collation " + collation))
                .reduce((first, second) -> first + ", " + second);
    }

    private static String describeContact(boolean isUp, Optional<Instant> lastContact) {
        return (isUp ? "up" : "down")
                + lastContact
                        .map(time -> ", last contact "
                                + Math.max(
                                        0, Duration.between(time, Instant.now()).toSeconds()) + " s ago")
                        .orElse(", no contact yet");
    }

    private static String describe(SourceHealth source) {
        return describeContact(source.isUp(), source.lastContact())
                + source.backlog()
                        .map(backlog -> ", backlog " + backlog.amount() + " "
                                + backlog.unit().name().toLowerCase(Locale.ROOT))
                        .orElse("")
                + source.problem().map(problem -> ": " + problem).orElse("");
    }
}
