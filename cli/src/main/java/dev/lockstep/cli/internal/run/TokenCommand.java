package dev.lockstep.cli.internal.run;

import dev.lockstep.access.TokenStore;
import dev.lockstep.cli.internal.common.Console;
import dev.lockstep.cli.internal.common.StoreOption;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.output.print.TextTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "token",
        header = "Makes, lists and revokes the tokens that a run's servers admit.",
        description = {
            "",
            "A running engine heeds each change at its next batch.",
            "",
            "  lockstep token create ann --table orders --table customers --tokens tokens.jsonl",
            "  lockstep token revoke ann --tokens tokens.jsonl",
            ""
        })
public final class TokenCommand implements Callable<Integer> {
    enum Action {
        CREATE,
        GRANT,
        REVOKE,
        LIST
    }

    private final Console console;

    @Parameters(
            index = "0",
            paramLabel = "ACTION",
            description =
                    "create prints a new token, once. grant adds rights. revoke takes rights away, or without --table the token. list prints all rights.")
    Action action = Action.LIST;

    @Parameters(index = "1", arity = "0..1", paramLabel = "NAME", description = "The principal that holds the token.")
    @Nullable
    String name;

    @Option(names = "--table", paramLabel = "TABLE", description = "A right: TABLE, SCHEMA.TABLE, 'SCHEMA.*' or '*'.")
    List<String> tables = new ArrayList<>();

    @Option(names = "--tokens", required = true, paramLabel = "FILE", description = "The file of hashed tokens.")
    Path file = Path.of("");

    @Mixin
    StoreOption unusedStore = new StoreOption();

    public TokenCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws IOException {
        TokenStore editor = TokenStore.in(file);
        switch (action) {
            case CREATE -> console.result(editor.create(name(), rights()));
            case GRANT -> editor.grant(name(), rights());
            case REVOKE -> {
                if (tables.isEmpty()) {
                    editor.revoke(name());
                } else {
                    editor.revoke(name(), rights());
                }
            }
            case LIST -> list();
        }
        return 0;
    }

    private String name() {
        if (name == null) {
            throw ErrorCode.BAD_ARGUMENT.error("give the principal's NAME");
        }
        return name;
    }

    private List<String> rights() {
        if (tables.isEmpty()) {
            throw ErrorCode.BAD_ARGUMENT.error("give at least one --table, or --table '*' for all");
        }
        return tables;
    }

    private void list() throws IOException {
        if (name != null || !tables.isEmpty()) {
            throw ErrorCode.BAD_ARGUMENT.error("list takes neither a NAME nor --table");
        }
        Map<String, List<String>> principals = TokenStore.in(file).list();
        TextTable table = new TextTable(List.of("principal", "tables"), List.of(false, false), console.out());
        for (Map.Entry<String, List<String>> principal : principals.entrySet()) {
            table.add("", List.of(principal.getKey(), String.join(", ", principal.getValue())));
        }
        table.end();
    }
}
