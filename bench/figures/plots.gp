# Draws the data blocks of measure.cpp as points, and the closed forms as lines. See ./run.

set linetype 1 linecolor "#1e64c8" pointtype 7 pointsize 0.45 linewidth 1.5
set linetype 2 linecolor "#c8641e" pointtype 5 pointsize 0.45 linewidth 1.5
set linetype 3 linecolor "#2d8a4e" pointtype 9 pointsize 0.55 linewidth 1.5
set linetype 4 linecolor "#444444" linewidth 1.2
set border 3 linecolor "#444444"
set tics nomirror scale 0.5
set key top right samplen 2 reverse Left
set style data points
set samples 100

# Macros: start the picture `name` with one plot or two, and end it.
open = 'set terminal svg size width,300 noenhanced font "sans-serif,13" background "white"; '. \
       'set output "docs/math/images/".name.".svg"; set key top right; unset logscale'
one = 'width = 480; '.open
two = 'width = 840; '.open.'; set multiplot layout 1,2'
done = 'unset multiplot'

g = 9.81
degree = pi / 180
least(a, b) = a < b ? a : b
most(a, b) = a > b ? a : b
# What is left of a displacement of 1 after t seconds, for m x'' + c x' + k x = 0.
ring(t, m, k, c) = (a = c / (2. * m), w = sqrt(1. * k / m - a**2), \
                    exp(-a * t) * (cos(w * t) + a / w * sin(w * t)))

name = "integrator"
@two
parabola(t) = 10 * t - g * t**2 / 2
set title "Thrown up at 10 m/s"; set xlabel "Seconds"; set ylabel "Height, m"
plot [0:2][0:8] parabola(x) title "v t - g t² / 2" lt 4, \
     $throw240 every 6::5 title "h = 1/240 s" lt 1
set title "Its error, and g h t / 2"; set ylabel "Below the parabola, mm"; set key top left
plot [0:2][0:50] 500 * g * x / 240 notitle lt 1, 500 * g * x / 960 notitle lt 2, \
     $throw240 every 6::5 using 1:(1000 * (parabola($1) - $2)) title "h = 1/240 s" lt 1, \
     $throw960 every 6::5 using 1:(1000 * (parabola($1) - $2)) title "h = 1/960 s" lt 2
@done

name = "soft-constraints"
@two
set title "0.1 kg let go at softness 60"; set xlabel "Seconds"; set ylabel "Drop, mm"
set key bottom right
plot [0:1.2][0:110] 1000 * 0.1 * g / 12 * (1 - ring(x, 0.1, 12, 0.8)) \
       title "12 N/m, 0.8 N s/m" lt 4, \
     $hang15 using 1:(1000 * $2) title "15 steps a second" lt 1, \
     $hang240 every 16::7 using 1:(1000 * $2) title "240 steps a second" lt 2
capped(softness, rate) = least(720 / softness, 0.1 / (0.75 + 0.09) * rate**2)
set title "Weight over sag, and the ceiling"; set xlabel "Softness"; set ylabel "N/m"
set logscale xy; set key bottom left
plot [0.001:100][3:300000] capped(x, 960) notitle lt 2, capped(x, 240) notitle lt 1, \
     $ceiling960 title "h = 1/960 s" lt 2, $ceiling240 title "h = 1/240 s" lt 1
@done

name = "pin"
@one
set title "A disc of radius 0.5 m on a pin"; set xlabel "Lever r, m"; set ylabel "Period, s"
plot [0.04:1.55][1.5:3.5] 2 * pi * sqrt((0.5**2 / 2 + x**2) / (g * x)) title "Closed form" lt 4, \
     $pendulum title "Simulated" lt 1

name = "angular-limit"
@one
turned(t) = t**2 / degree
set title "2 N m on 1 kg m², reversed after 1 s"; set xlabel "Seconds"; set ylabel "Degrees"
plot [0:2][-15:50] x < 1 ? least(turned(x), 25) : most(25 - turned(x - 1), -10) \
       title "Closed form" lt 4, $twist title "Limits of -10° and 25°" lt 1

name = "yield"
@one
set title "Yield strain 0.09, yield limit 0.3"; set xlabel "Set to this length, m"
set ylabel "Settles at, m"; set key top left; set samples 351
plot [0.5:1.2][0.65:1.1] x < 0.91 ? most(x, 0.7) : 1 title "The law" lt 4, \
     $yield title "A pin of 1 m" lt 1
set samples 100

name = "frames"
@one
set title "A plank under its own weight"; set xlabel "Young's modulus, Pa"; set ylabel "Bow, mm"
set logscale xy
plot [5e6:4e11] 1000 * 5 * 700 * g * 3**4 / (32 * x * 0.4**2) title "5 w L^4 / 384 E I" lt 4, \
     $planks title "Simulated" lt 1

name = "spring"
@two
set title "1 kg on 100 N/m and 2 N s/m"; set xlabel "Seconds"; set ylabel "Stretch, mm"
plot [0:2][-80:180] 100 * ring(x, 1, 100, 2) title "Closed form" lt 4, \
     100 * ring(x, 1, 100, 2 + 100. / 240) title "The same with c + h k" lt 1, \
     $spring240 every 3::2 using 1:(1000 * $2) title "h = 1/240 s" lt 1, \
     $spring960 every 3::2 using 1:(1000 * $2) title "h = 1/960 s" lt 2
set title "With a length ratio of 1.2"; set xlabel "Load, N"; set ylabel "Length, m"
set key bottom right
plot [0:40][1:1.25] least(1 + x / 100, 1.2) title "Closed form" lt 4, $tether title "Simulated" lt 1
@done

name = "contact"
@two
set title "A ball dropped 2 m"; set xlabel "Restitution e"; set ylabel "Share of height regained"
set key top left
plot [0:1][0:1] x**2 title "e²" lt 4, $bounce title "Simulated" lt 1
sliding(slope) = most(g * (sin(slope) - 0.4 * cos(slope)), 0)
set title "On a slope with friction 0.4"; set xlabel "Degrees"; set ylabel "Acceleration, m/s²"
plot [0:70][0:8] sliding(x * degree) notitle lt 1, \
     most(sliding(x * degree), g * sin(x * degree) / 1.5) notitle lt 2, \
     $disc title "Disc" lt 2, $box title "Box" lt 1
@done

name = "lattice-stiffness"
@two
array bulk[3] = [1, 8, 31]
set xlabel "Cells across, placed by 1 / n"; set ylabel "E / k"; set logscale y
set xtics ("∞" 0, "48" 1. / 48, "24" 1. / 24, "16" 1. / 16, "12" 1. / 12, "8" 1. / 8, "6" 1. / 6)
set key top center horizontal
do for [kind in "pins springs"] {
  set title kind eq "pins" ? "Pins, and √3 × (1, 8, 31)" : "Springs, and two thirds of that"
  plot [0:0.175][0.6:200] \
       for [r = 1:3] sqrt(3) * bulk[r] * (kind eq "pins" ? 1 : 2. / 3) notitle lt r, \
       for [r = 1:3] "$".kind.r using (1 / $1):2 title "Reach ".r lt r
}
set xtics autofreq; set key vertical
@done

name = "strut"
@two
k = 26648
ride = 300 * g / k
set title "300 kg let go from 160 mm"; set xlabel "Seconds"; set ylabel "Compression, mm"
plot [0:1.5][90:165] 1000 * (ride + (0.16 - ride) * ring(x, 300, k, 1979)) \
       title "1.5 Hz, damping ratio 0.35" lt 4, $ride using 1:(1000 * $2) title "Simulated" lt 1
eased(speed) = sgn(speed) * least(abs(speed), 1 + (abs(speed) - 1) / 4)
set title "At 150 mm; bump 1,500, rebound 2,500"; set xlabel "Compression speed, m/s"
set ylabel "Load, N"; set key bottom right
plot [-2.5:3][0:7000] most(k * 0.15 + (x > 0 ? 1500 : 2500) * eased(x), 0) title "The law" lt 4, \
     $damper title "Simulated" lt 1
@done

name = "tyre"
@two
smooth(p) = p**2 * (3 - 2 * p)
brush(u) = u < 1 ? 1 - (1 - u)**3 : 1 - 0.2 * smooth(least((u - 1) / 2, 1))
set title "3,000 N of load at 20 m/s"; set xlabel "Slip ratio"; set ylabel "Force, N"
set key top left; set xtics 0.2
plot [-0.45:0.45][-3500:3500] sgn(x) * 3000 * brush(75000 * abs(x) / 9000) title "The law" lt 4, \
     $slip title "Simulated" lt 1
lag(speed) = 75000 / (2 * 50000 / 0.3) / speed
built(t, speed) = 1 - lag(speed) / (0.05 + lag(speed)) * exp(-t / (0.05 + lag(speed)))
set title "After a small, sudden slip"; set xlabel "Seconds"; set ylabel "Share of steady force"
set key bottom right
plot [0:0.6][0:1.05] built(x, 5) notitle lt 2, built(x, 1) notitle lt 1, \
     $carcass5 using 1:($2 / 7.5) title "At 5 m/s" lt 2, \
     $carcass1 using 1:($2 / 7.5) title "At 1 m/s" lt 1
@done
