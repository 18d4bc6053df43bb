package bench;

import java.util.List;

/** A record of a shop, for the libraries that bind objects. */
public final class Order {
    public int id;
    public String customer;
    public String email;
    public String placed;
    public boolean paid;
    public String note;
    public List<Item> items;

    static List<Order> some(int count) {
        Input input = new Input();
        return Input.list(count, () -> {
            Order order = new Order();
            order.id = input.between(100_000, 999_999);
            order.customer = input.name();
            order.email = input.email();
            order.placed = input.date();
            order.paid = !input.oneIn(4);
            order.note = input.oneIn(3) ? null : input.sentence();
            order.items = Input.list(input.between(1, 5), () -> item(input));
            return order;
        });
    }

    private static Item item(Input input) {
        Item item = new Item();
        item.title = input.words(2, 5);
        item.link = input.path();
        item.quantity = input.between(1, 12);
        item.price = input.price();
        return item;
    }

    /** A line of an order. */
    public static final class Item {
        public String title;
        public String link;
        public int quantity;
        public double price;
    }
}
