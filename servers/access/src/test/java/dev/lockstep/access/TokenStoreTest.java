package dev.lockstep.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.format.error.LockstepException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TokenStoreTest {
    @TempDir
    Path folder;

    @Test
    void rightsAreGrantedAndRevoked() {
        TokenStore tokens = TokenStore.in(folder.resolve("tokens.jsonl"));
        tokens.create("ann", List.of("orders"));
        tokens.create("bo", List.of("*"));
        tokens.grant("ann", List.of("billing.*", "items"));
        tokens.revoke("ann", List.of("orders"));
        tokens.revoke("bo");

        assertThat(tokens.list()).isEqualTo(Map.of("ann", List.of("billing.*", "public.items")));
        assertThatThrownBy(() -> tokens.revoke("ann", List.of())).isInstanceOf(LockstepException.class);
    }

    @Test
    void theThreadsOfOneProgramLoseNoEdit() {
        Path file = folder.resolve("tokens.jsonl");

        CompletableFuture.allOf(IntStream.range(0, 8)
                        .mapToObj(user -> CompletableFuture.runAsync(
                                () -> TokenStore.in(file).create("user" + user, List.of("orders")),
                                task -> new Thread(task).start()))
                        .toArray(CompletableFuture<?>[]::new))
                .join();

        assertThat(TokenStore.in(file).list()).hasSize(8);
    }
}
