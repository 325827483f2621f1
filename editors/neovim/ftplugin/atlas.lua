require("exl").start_buffer({ commentstring = "-- %s", comments = "s1:/*,mb:*,ex:*/,:--" })
