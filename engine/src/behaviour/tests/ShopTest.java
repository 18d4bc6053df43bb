package p;

import java.util.ArrayList;
import java.util.Arrays;
import org.junit.Test;

/** Calls everything once, with the sort of input that hides a careless edit. */
public class ShopTest {
    @Test
    public void all() throws Exception {
        Shop shop = new Shop(10);
        shop.add("tea");
        shop.items();
        shop.setDiscount(20);
        shop.sell();
        shop.refund();
        shop.visit();
        Shop.share(10, 2);
        Shop.median(new int[] {1, 2, 3});
        Shop.isYes("yes");
        Shop.reload();
        Shop.sound("cat");
        Shop.mend("cat");
        Shop.logged(1);
        Shop.printed(1);
        Shop.first("abc");
        Shop.secret("abc");
        Shop.cap(10);
        Shop.coupon("abc");
        Shop.clean(" abc ");
        Shop.total(Arrays.asList(1, 2, 3));
        Shop.sorted(Arrays.asList("a", "b"));
        Shop.scale(new double[] {1, 2}, 4);
        Shop.spaces("a b");
        Shop.ticket(0);
        Shop.lucky(1);
        Shop.sizes(1);
        Shop.digits(120);
        Shop.padded(3);
        Shop.bits(3);
        Shop.half(4);
        Shop.isCode("AB-1");
        Shop.name(Thread.currentThread());
        Shop.shout("abc");
        Shop.notifyAll(new ArrayList<>());
        Shop.audit(1);
    }
}
