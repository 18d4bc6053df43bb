package p;

import static org.junit.Assert.assertEquals;

import com.sun.net.httpserver.HttpServer;
import java.net.*;
import org.junit.*;

public class StoreTest {
    static Store store;

    @BeforeClass public static void open() {
        store = new Store("URL");
        store.template.execute("drop table if exists owner, pet; create table owner (id int, name varchar(9));"
            + " create table pet (id int, owner int); insert into owner values (1, 'a'), (2, 'b'), (3, 'c')");
    }

    @AfterClass public static void close() { store.pool.close(); }

    @Test public void adds() throws Exception { store.addPets(5); }
    @Test public void names() { for (int i = 0; i < 4; i++) assertEquals("a", store.name(1)); }
    @Test public void lists() { store.owners().forEach(owner -> owner.pets.size()); }
    @Test public void counts() { store.countPets(); }
    @Test public void finds() { for (int i = 0; i < 3; i++) assertEquals(1, store.oldest()); }
    @Test public void asks() { store.newest(); }

    @Test public void tells() throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/", exchange -> { exchange.sendResponseHeaders(204, -1); exchange.close(); });
        server.start();
        Store.tell(URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/hunter2"));
        server.stop(0);
    }
}
