package dev.lockstep.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.output.JsonLines;
import dev.lockstep.revisions.internal.Head;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.ViewState;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        header = "Prints each view's state and revisions.",
        description = {
            "",
            "A view is backfilling, running, paused, failed or retired, whether or not an engine is up.",
            ""
        })
final class StatusCommand implements Callable<Integer> {
    enum Format {
        TABLE,
        JSON
    }

    private record Status(
            Listing listing,
            ViewState state,
            Head head,
            Optional<LockstepException> failure,
            Optional<Status> rebuild) {
        static Status of(PublishedView view, Optional<Status> rebuild) {
            ViewState state = view.state();
            boolean isGone = state == ViewState.RETIRED;
            return new Status(
                    view.listing(),
                    state,
                    isGone ? Head.NONE : view.head(),
                    isGone ? Optional.empty() : view.failure(),
                    rebuild);
        }

        /** A figure that only a view with a revision has. */
        String figure(long value, String otherwise) {
            return head.exists() ? Long.toString(value) : otherwise;
        }

        String notes() {
            Stream<String> pins =
                    listing.pins().entrySet().stream().map(pin -> "pin " + pin.getKey() + " at " + pin.getValue());
            return Stream.concat(
                            rebuild.map(next -> next.failure.isPresent() ? "rebuild failed" : "rebuilding").stream(),
                            pins)
                    .collect(joining(", "));
        }
    }

    private final Console console;

    @Option(names = "--format", paramLabel = "FORMAT", description = "table (default) or json.")
    Format format = Format.TABLE;

    @Mixin
    StoreOption store = new StoreOption();

    StatusCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws IOException {
        List<PublishedView> all = store.revisions().all();
        Map<String, Status> rebuilds = all.stream()
                .filter(view -> view.listing().role() == Listing.Role.SUCCESSOR)
                .collect(Collectors.toMap(
                        view -> view.descriptor().name(),
                        view -> Status.of(view, Optional.empty()),
                        (first, second) -> second,
                        TreeMap::new));
        List<Status> views = new ArrayList<>();
        all.stream()
                .filter(view -> view.listing().role() != Listing.Role.SUCCESSOR)
                .forEach(view -> views.add(Status.of(
                        view,
                        Optional.ofNullable(rebuilds.remove(view.descriptor().name())))));
        // A new view that reads a successor has no name of its own yet, and so no revision to show.
        rebuilds.values()
                .forEach(waiting -> views.add(new Status(
                        waiting.listing(),
                        waiting.failure().isPresent() ? ViewState.FAILED : ViewState.BACKFILLING,
                        Head.NONE,
                        waiting.failure(),
                        Optional.empty())));
        switch (format) {
            case TABLE -> printTable(views);
            case JSON -> printJson(views);
        }
        return 0;
    }

    private void printTable(List<Status> views) throws IOException {
        TextTable table = new TextTable(
                List.of("view", "state", "revision", "rows", "oldest", "notes"),
                List.of(false, false, true, true, true, false),
                console.out());
        for (Status status : views) {
            table.add(
                    "",
                    List.of(
                            status.listing().view().name(),
                            status.state().label(),
                            status.figure(status.head().revision(), ""),
                            status.figure(status.head().totals().rows(), ""),
                            status.figure(status.listing().oldest(), ""),
                            status.notes()));
        }
        table.end();
        for (Status status : views) {
            status.failure().ifPresent(console::error);
            status.rebuild().flatMap(Status::failure).ifPresent(console::error);
        }
    }

    private void printJson(List<Status> views) throws IOException {
        JsonGenerator json = JsonLines.generator(console.out());
        for (Status status : views) {
            json.writeStartObject();
            json.writeStringField("view", status.listing().view().name());
            writeFields(json, status);
            json.writeObjectFieldStart("pins");
            for (Map.Entry<String, Long> pin : status.listing().pins().entrySet()) {
                json.writeNumberField(pin.getKey(), pin.getValue());
            }
            json.writeEndObject();
            if (status.rebuild().isPresent()) {
                json.writeObjectFieldStart("rebuild");
                writeFields(json, status.rebuild().get());
                json.writeEndObject();
            }
            json.writeEndObject();
            json.writeRaw('\n');
        }
        json.flush();
    }

    private static void writeFields(JsonGenerator json, Status status) throws IOException {
        json.writeStringField("state", status.state().label());
        json.writeFieldName("revision");
        json.writeRawValue(status.figure(status.head().revision(), "null"));
        json.writeFieldName("rows");
        json.writeRawValue(status.figure(status.head().totals().rows(), "null"));
        json.writeFieldName("oldest");
        json.writeRawValue(status.figure(status.listing().oldest(), "null"));
        json.writeStringField("identity", status.listing().view().identity().toString());
        if (status.failure().isPresent()) {
            writeError(json, status.failure().get());
        }
    }

    private static void writeError(JsonGenerator json, LockstepException error) throws IOException {
        json.writeObjectFieldStart("error");
        json.writeStringField("code", error.code().name());
        json.writeStringField("message", error.getMessage());
        for (Map.Entry<Fact, String> fact : error.facts().entrySet()) {
            json.writeStringField(fact.getKey().label(), fact.getValue());
        }
        json.writeEndObject();
    }
}
