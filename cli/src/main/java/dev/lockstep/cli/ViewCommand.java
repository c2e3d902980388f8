package dev.lockstep.cli;

import dev.lockstep.core.internal.control.Request;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.output.TerminalText;
import java.io.IOException;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command that needs no more than a view's name. */
abstract class ViewCommand implements Callable<Integer> {
    private final Console console;

    @Parameters(index = "0", paramLabel = "VIEW", description = "The view's name.")
    String view = "";

    @Mixin
    StoreOption store = new StoreOption();

    ViewCommand(Console console) {
        this.console = console;
    }

    abstract Request request();

    @Override
    public Integer call() throws IOException {
        return Commands.send(request(), store, console);
    }

    @Command(
            name = "pause",
            header = "Holds a view at its newest revision.",
            description = {
                "",
                "The log is kept for it, up to --max-lag, and the views that read it wait.",
                Commands.WHERE,
                ""
            })
    static final class Pause extends ViewCommand {
        Pause(Console console) {
            super(console);
        }

        @Override
        Request request() {
            return Request.pause(view);
        }
    }

    @Command(
            name = "resume",
            header = "Lets a paused view publish every revision that it missed, and go on.",
            description = {"", Commands.WHERE, ""})
    static final class Resume extends ViewCommand {
        Resume(Console console) {
            super(console);
        }

        @Override
        Request request() {
            return Request.resume(view);
        }
    }

    @Command(
            name = "retire",
            header = "Removes a view, with its revisions and its state.",
            description = {"", "A view that is pinned, or that another reads, is refused.", Commands.WHERE, ""})
    static final class Retire extends ViewCommand {
        Retire(Console console) {
            super(console);
        }

        @Override
        Request request() {
            return Request.retire(view);
        }
    }

    @Command(
            name = "pin",
            header = "Keeps a revision, and all after it, from retention.",
            description = {"", "The store grows for as long as the pin stands.", Commands.WHERE, ""})
    static final class Pin extends ViewCommand {
        @Parameters(index = "1", paramLabel = "NAME", description = "A name for the pin.")
        String name = "";

        @Option(
                names = "--revision",
                paramLabel = "N",
                description = "The revision (default: the newest, or where the pin already is).")
        @Nullable
        Long revision;

        @Option(
                names = "--identity",
                paramLabel = "ID",
                description = "An identity from before a rebuild, which `status` lists.")
        @Nullable
        UUID identity;

        Pin(Console console) {
            super(console);
        }

        @Override
        Request request() {
            if (name.isBlank() || !name.equals(TerminalText.escape(name))) {
                throw ErrorCode.BAD_ARGUMENT.error("a pin needs a name, without control characters");
            }
            return Request.pin(
                    view,
                    name,
                    revision == null ? OptionalLong.empty() : OptionalLong.of(revision),
                    Optional.ofNullable(identity));
        }
    }

    @Command(
            name = "unpin",
            header = "Removes a pin.",
            description = {"", Commands.WHERE, ""})
    static final class Unpin extends ViewCommand {
        @Parameters(index = "1", paramLabel = "NAME", description = "The pin's name.")
        String name = "";

        Unpin(Console console) {
            super(console);
        }

        @Override
        Request request() {
            return Request.unpin(view, name);
        }
    }
}
